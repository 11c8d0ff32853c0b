// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {BasicPool} from "./Aerodrome.sol";
import {Pool} from "./MarketMaker.sol";
import {Token} from "./Token.sol";

/// Swaps through any pools outside V4, and keeps `skimBps` of the output.
contract Aggregator {
    enum Kind { UniswapV2, Basic, Concentrated }
    /// Sells `shareBps` of what the aggregator then holds of `tokenIn`.
    struct Leg { Kind kind; address pool; Token tokenIn; uint256 shareBps; }

    address private constant FEE_COLLECTOR = address(0xfee);
    uint160 private constant LOWEST_LIMIT = 4295128740;
    uint160 private constant HIGHEST_LIMIT = 1461446703485210103287273052203988822378723970341;
    uint256 private immutable skimBps;

    constructor(uint256 skimBps_) {
        skimBps = skimBps_;
    }

    function swap(Token tokenIn, Token tokenOut, uint256 amountIn, Leg[] memory legs, address recipient, uint256 minimumOut) external {
        tokenIn.transferFrom(msg.sender, address(this), amountIn);
        for (uint256 i = 0; i < legs.length; i++) swapIn(legs[i]);

        uint256 output = tokenOut.balanceOf(address(this));
        uint256 skimmed = output * skimBps / 10_000;
        require(output - skimmed >= minimumOut, "Too little received");
        if (skimmed > 0) tokenOut.transfer(FEE_COLLECTOR, skimmed);
        tokenOut.transfer(recipient, output - skimmed);
    }

    function swapIn(Leg memory leg) private {
        uint256 amount = leg.tokenIn.balanceOf(address(this)) * leg.shareBps / 10_000;
        bool zeroForOne = Pool(leg.pool).token0() == leg.tokenIn;
        if (leg.kind == Kind.Concentrated) {
            Pool(leg.pool).swap(address(this), zeroForOne, int256(amount), zeroForOne ? LOWEST_LIMIT : HIGHEST_LIMIT, "");
            return;
        }

        BasicPool pool = BasicPool(leg.pool);
        leg.tokenIn.transfer(leg.pool, amount);
        (uint256 reserveIn, uint256 reserveOut,) = pool.getReserves();
        if (!zeroForOne) (reserveIn, reserveOut) = (reserveOut, reserveIn);
        amount = leg.tokenIn.balanceOf(leg.pool) - reserveIn;
        uint256 output = leg.kind == Kind.Basic
            ? pool.getAmountOut(amount, leg.tokenIn)
            : amount * 997 * reserveOut / (reserveIn * 1000 + amount * 997);
        pool.swap(zeroForOne ? 0 : output, zeroForOne ? output : 0, address(this), "");
    }

    /// The swap callback of every concentrated pool.
    fallback() external {
        (int256 owed0, int256 owed1) = abi.decode(msg.data[4:], (int256, int256));
        if (owed0 > 0) Pool(msg.sender).token0().transfer(msg.sender, uint256(owed0));
        if (owed1 > 0) Pool(msg.sender).token1().transfer(msg.sender, uint256(owed1));
    }
}
