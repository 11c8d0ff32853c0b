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

/// Passes ETH on, and logs nothing.
contract Forwarder {
    function forward(address to) external payable {
        (bool paid,) = to.call{value: msg.value}("");
        require(paid, "The ETH was refused");
    }
}

/// Answers any call by logging a transfer that never happened.
contract FalseLogger {
    address private immutable recipient;

    event Transfer(address indexed from, address indexed to, uint256 value);

    constructor(address recipient_) {
        recipient = recipient_;
    }

    fallback() external {
        emit Transfer(msg.sender, recipient, 1e21);
    }
}
