// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

/// PancakeSwap publishes its factory and its pool, but not the deployer between them.
contract PancakePoolDeployer {
    struct Parameters {
        address factory;
        address token0;
        address token1;
        uint24 fee;
        int24 tickSpacing;
    }

    /// The pool's constructor reads these.
    Parameters public parameters;
    /// An account whose code is the pool's init code.
    address private immutable poolCode;

    constructor(address poolCode_) {
        poolCode = poolCode_;
    }

    function deploy(address factory, address token0, address token1, uint24 fee, int24 tickSpacing)
        external
        returns (address pool)
    {
        parameters = Parameters(factory, token0, token1, fee, tickSpacing);
        bytes memory code = poolCode.code;
        bytes32 salt = keccak256(abi.encode(token0, token1, fee));
        assembly {
            pool := create2(0, add(code, 32), mload(code), salt)
        }
        require(pool != address(0), "The pool was not created");
        delete parameters;
    }
}
