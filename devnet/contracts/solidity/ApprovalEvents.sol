// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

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
