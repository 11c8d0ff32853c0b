// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

/// A contract wallet with no owner: it acts for whoever asks.
contract SmartAccount {
    struct Step {
        address to;
        uint256 value;
        bytes data;
    }

    function execute(Step[] calldata steps) external {
        for (uint256 i = 0; i < steps.length; i++) {
            (bool succeeded,) = steps[i].to.call{value: steps[i].value}(steps[i].data);
            require(succeeded, "A step reverted");
        }
    }

    function createContract() external returns (address created) {
        assembly {
            created := create(0, 0, 0)
        }
    }

    receive() external payable {}
}
