// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {Token} from "./Token.sol";

struct V4Key { address currency0; address currency1; uint24 fee; int24 tickSpacing; address hooks; }

interface V4Manager {
    struct Position { int24 lower; int24 upper; int256 liquidity; bytes32 salt; }
    struct Order { bool zeroForOne; int256 amount; uint160 limit; }

    function initialize(V4Key memory key, uint160 sqrtPriceX96) external;
    function unlock(bytes memory data) external;
    function modifyLiquidity(V4Key memory key, Position memory position, bytes memory data) external returns (int256);
    function swap(V4Key memory key, Order memory order, bytes memory data) external returns (int256);
    function extsload(bytes32 slot) external view returns (uint256);
    function sync(address currency) external;
    function settle() external payable;
    function take(address currency, address to, uint256 amount) external;
}

/// Opens Uniswap V4 pools and swaps them to a price. It mints the tokens that it owes, and holds ETH.
contract V4MarketMaker {
    int24 private constant MAX_TICK = 887272;
    V4Manager private immutable manager;

    constructor(V4Manager manager_) {
        manager = manager_;
    }

    receive() external payable {}

    function open(V4Key memory key, uint160 sqrtPriceX96, int256 liquidity) external {
        manager.initialize(key, sqrtPriceX96);
        manager.unlock(abi.encode(key, liquidity, 0));
    }

    function moveAll(V4Key[] memory keys, uint160[] memory targets) external {
        for (uint256 i = 0; i < keys.length; i++) manager.unlock(abi.encode(keys[i], 0, targets[i]));
    }

    function unlockCallback(bytes memory data) external returns (bytes memory) {
        (V4Key memory key, int256 liquidity, uint160 target) = abi.decode(data, (V4Key, int256, uint160));
        int256 deltas = liquidity > 0 ? fill(key, liquidity) : move(key, target);
        settle(key.currency0, deltas >> 128);
        settle(key.currency1, int128(deltas));
        return "";
    }

    function fill(V4Key memory key, int256 liquidity) private returns (int256) {
        int24 edge = MAX_TICK / key.tickSpacing * key.tickSpacing;
        return manager.modifyLiquidity(key, V4Manager.Position(-edge, edge, liquidity, 0), "");
    }

    function move(V4Key memory key, uint160 target) private returns (int256) {
        uint160 current = uint160(manager.extsload(keccak256(abi.encode(keccak256(abi.encode(key)), 6))));
        if (current == target) return 0;
        return manager.swap(key, V4Manager.Order(target < current, -int256(type(int120).max), target), "");
    }

    function settle(address currency, int256 delta) private {
        if (delta >= 0) return manager.take(currency, address(this), uint256(delta));
        manager.sync(currency);
        if (currency != address(0)) Token(currency).mint(address(manager), uint256(-delta));
        manager.settle{value: currency == address(0) ? uint256(-delta) : 0}();
    }
}
