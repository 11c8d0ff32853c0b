// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

/// Logs what Permit2 logs, and moves no tokens.
contract Permit2Events {
    struct TokenSpenderPair {
        address token;
        address spender;
    }

    event Approval(address indexed owner, address indexed token, address indexed spender, uint160 amount, uint48 expiration);
    event Permit(address indexed owner, address indexed token, address indexed spender, uint160 amount, uint48 expiration, uint48 nonce);
    event Lockdown(address indexed owner, address token, address spender);

    function approve(address token, address spender, uint160 amount, uint48 expiration) external {
        emit Approval(msg.sender, token, spender, amount, expiration);
    }

    /// The real one takes the owner's signature. Here the sender is the owner.
    function permit(address token, address spender, uint160 amount, uint48 expiration) external {
        emit Permit(msg.sender, token, spender, amount, expiration, 0);
    }

    function lockdown(TokenSpenderPair[] calldata pairs) external {
        for (uint256 i = 0; i < pairs.length; i++) {
            emit Lockdown(msg.sender, pairs[i].token, pairs[i].spender);
        }
    }
}

/// Logs an ERC-721 collection's approvals.
contract CollectionEvents {
    event Approval(address indexed owner, address indexed approved, uint256 indexed tokenId);
    event ApprovalForAll(address indexed owner, address indexed operator, bool approved);

    function approve(address spender, uint256 tokenId) external {
        emit Approval(msg.sender, spender, tokenId);
    }

    function setApprovalForAll(address operator, bool approved) external {
        emit ApprovalForAll(msg.sender, operator, approved);
    }
}
