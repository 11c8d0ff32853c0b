// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {Token} from "./Token.sol";

/// An ERC-1967 proxy.
contract Erc1967Proxy {
    bytes32 private constant SLOT = bytes32(uint256(keccak256("eip1967.proxy.implementation")) - 1);

    constructor(address implementation, bytes memory setUp) {
        bytes32 slot = SLOT;
        assembly {
            sstore(slot, implementation)
        }
        if (setUp.length == 0) return;
        (bool succeeded,) = implementation.delegatecall(setUp);
        require(succeeded, "The set-up reverted");
    }

    fallback() external payable {
        bytes32 slot = SLOT;
        assembly {
            calldatacopy(0, 0, calldatasize())
            let succeeded := delegatecall(gas(), sload(slot), 0, calldatasize(), 0, 0)
            returndatacopy(0, 0, returndatasize())
            if iszero(succeeded) { revert(0, returndatasize()) }
            return(0, returndatasize())
        }
    }
}

/// Pays for any operation, on any EntryPoint. With a fee, it then takes that many of the sender's tokens.
contract Paymaster {
    Token private immutable token;
    uint256 private immutable fee;

    constructor(Token token_, uint256 fee_) {
        token = token_;
        fee = fee_;
    }

    /// EntryPoint 0.6.
    function postOp(uint8, bytes calldata context, uint256) public {
        token.transferFrom(abi.decode(context, (address)), address(this), fee);
    }

    /// EntryPoint 0.7 and later.
    function postOp(uint8 mode, bytes calldata context, uint256 cost, uint256) external {
        postOp(mode, context, cost);
    }

    /// `validatePaymasterUserOp`, whose selector differs by version. An operation starts with its sender.
    fallback(bytes calldata input) external returns (bytes memory) {
        uint256 operationAt = 4 + abi.decode(input[4:], (uint256));
        bytes memory context;
        if (fee > 0) context = input[operationAt:operationAt + 32];
        return abi.encode(context, 0);
    }
}

interface Safe {
    function execTransactionFromModule(address to, uint256 value, bytes calldata data, uint8 operation) external returns (bool);
}

/// A Safe module that acts for whoever asks, and does not revert when the call fails.
contract SafeModule {
    function execute(Safe safe, address to, uint256 value, bytes calldata data, uint8 operation) external {
        safe.execTransactionFromModule(to, value, data, operation);
    }
}

/// Stands for x402's Permit2 proxy: it moves what the owner signed for. The real one also has the payee signed.
contract X402Permit2Proxy {
    struct Permit {
        address token;
        uint256 amount;
        uint256 nonce;
        uint256 deadline;
    }

    struct Request {
        address to;
        uint256 amount;
    }

    address private constant PERMIT2 = 0x000000000022D473030F116dDEE9F6B43aC78BA3;

    event Settled();

    function settle(Permit calldata permit, address owner, address to, bytes calldata signature) external {
        (bool succeeded,) = PERMIT2.call(
            abi.encodeWithSignature(
                "permitTransferFrom(((address,uint256),uint256,uint256),(address,uint256),address,bytes)",
                permit, Request(to, permit.amount), owner, signature
            )
        );
        require(succeeded, "Permit2 refused");
        emit Settled();
    }
}
