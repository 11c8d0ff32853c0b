// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

/// Accepts any call and any payment, except `fail()`.
contract Service {
    event Used(address indexed by, bytes4 action);

    function fail() external pure {
        revert("Refused");
    }

    fallback() external payable {
        emit Used(msg.sender, msg.sig);
    }

    receive() external payable {}
}
