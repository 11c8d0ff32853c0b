// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {Token} from "./Token.sol";

interface Factory {
    function createPool(address tokenA, address tokenB, uint24 fee) external returns (Pool);
}

/// What Uniswap V3's and PancakeSwap V3's pools have in common.
interface Pool {
    function token0() external view returns (Token);
    function token1() external view returns (Token);
    function tickSpacing() external view returns (int24);
    function liquidity() external view returns (uint128);
    function slot0() external view returns (uint160 sqrtPriceX96);
    function initialize(uint160 sqrtPriceX96) external;
    function increaseObservationCardinalityNext(uint16 slots) external;
    function mint(address owner, int24 lower, int24 upper, uint128 amount, bytes calldata data) external;
    function burn(int24 lower, int24 upper, uint128 amount) external;
    function swap(address to, bool zeroForOne, int256 amount, uint160 limit, bytes calldata data) external;
}

/// Opens pools and swaps them to a price. It mints whatever a pool asks for.
contract MarketMaker {
    int24 private constant MAX_TICK = 887272;

    function open(Factory factory, address tokenA, address tokenB, uint24 fee, uint160 sqrtPriceX96, uint128 liquidity, uint16 slots)
        external
    {
        Pool pool = factory.createPool(tokenA, tokenB, fee);
        pool.initialize(sqrtPriceX96);
        pool.increaseObservationCardinalityNext(slots);
        int24 edge = widestTick(pool);
        pool.mint(address(this), -edge, edge, liquidity, "");
    }

    function moveAll(Pool[] calldata pools, uint160[] calldata targets) external {
        for (uint256 i = 0; i < pools.length; i++) {
            uint160 current = pools[i].slot0();
            if (current == targets[i]) continue;
            pools[i].swap(address(this), targets[i] < current, type(int128).max, targets[i], "");
        }
    }

    function drain(Pool pool, uint128 shareBps) external {
        int24 edge = widestTick(pool);
        pool.burn(-edge, edge, pool.liquidity() * shareBps / 10_000);
    }

    /// The mint and swap callbacks of both protocols. Each starts with the two amounts owed.
    fallback() external {
        (int256 owed0, int256 owed1) = abi.decode(msg.data[4:], (int256, int256));
        if (owed0 > 0) Pool(msg.sender).token0().mint(msg.sender, uint256(owed0));
        if (owed1 > 0) Pool(msg.sender).token1().mint(msg.sender, uint256(owed1));
    }

    function widestTick(Pool pool) private view returns (int24) {
        int24 spacing = pool.tickSpacing();
        return MAX_TICK / spacing * spacing;
    }
}

interface Pair {
    function sync() external;
}

/// Takes a Uniswap V2 pair to a price, by giving it more of the token that it has too little of.
contract PairMover {
    function move(Pair pair, Token token, Token quote, uint256 quoteUnits, uint256 perTokenUnits) external {
        uint256 tokens = token.balanceOf(address(pair));
        uint256 quotes = quote.balanceOf(address(pair));
        uint256 quotesWanted = tokens * quoteUnits / perTokenUnits;
        if (quotesWanted > quotes) quote.mint(address(pair), quotesWanted - quotes);
        else token.mint(address(pair), quotes * perTokenUnits / quoteUnits - tokens);
        pair.sync();
    }
}
