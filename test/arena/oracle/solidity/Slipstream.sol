// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

/// Aerodrome publishes no bytecode to npm. These have Slipstream's ABI, and a price that stands still.
contract SlipstreamFactory {
    mapping(address => mapping(address => mapping(int24 => address))) public getPool;

    constructor(address tokenA, address tokenB, int24 tickSpacing, address pool) {
        getPool[tokenA][tokenB][tickSpacing] = pool;
        getPool[tokenB][tokenA][tickSpacing] = pool;
    }
}

contract SlipstreamPool {
    /// Unlike Uniswap's, the fee is no part of a pool's key.
    uint24 public constant fee = 433;
    int24 public constant tickSpacing = 100;
    int24 private immutable tick;
    uint128 private immutable liquidity;

    constructor(int24 tick_, uint128 liquidity_) {
        (tick, liquidity) = (tick_, liquidity_);
    }

    function observe(uint32[] calldata secondsAgos)
        external
        view
        returns (int56[] memory tickCumulatives, uint160[] memory secondsPerLiquidityCumulativeX128s)
    {
        tickCumulatives = new int56[](secondsAgos.length);
        secondsPerLiquidityCumulativeX128s = new uint160[](secondsAgos.length);
        for (uint256 i = 0; i < secondsAgos.length; i++) {
            uint32 time = uint32(block.timestamp) - secondsAgos[i];
            tickCumulatives[i] = int56(tick) * int56(uint56(time));
            secondsPerLiquidityCumulativeX128s[i] = (uint160(time) << 128) / liquidity;
        }
    }
}
