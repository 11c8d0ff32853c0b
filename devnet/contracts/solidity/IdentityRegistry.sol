// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

/// The part of ERC-8004's identity registry that the Census reads.
contract IdentityRegistry {
    struct Agent {
        address owner;
        address wallet;
        string uri;
    }

    Agent[] private agents;

    event Transfer(address indexed from, address indexed to, uint256 indexed tokenId);
    event Registered(uint256 indexed agentId, string agentURI, address indexed owner);

    error ERC721NonexistentToken(uint256 tokenId);

    modifier onlyOwner(uint256 agentId) {
        require(msg.sender == ownerOf(agentId), "Not authorized");
        _;
    }

    function register(string calldata uri) external returns (uint256 agentId) {
        agentId = agents.length;
        agents.push(Agent(msg.sender, msg.sender, uri));
        emit Transfer(address(0), msg.sender, agentId);
        emit Registered(agentId, uri, msg.sender);
    }

    function ownerOf(uint256 agentId) public view returns (address) {
        return minted(agentId).owner;
    }

    function tokenURI(uint256 agentId) external view returns (string memory) {
        return minted(agentId).uri;
    }

    /// Zero both for a cleared wallet and for an id that was never minted.
    function getAgentWallet(uint256 agentId) external view returns (address) {
        return agentId < agents.length ? agents[agentId].wallet : address(0);
    }

    function setAgentURI(uint256 agentId, string calldata uri) external onlyOwner(agentId) {
        agents[agentId].uri = uri;
    }

    /// The real one also takes the new wallet's signature.
    function setAgentWallet(uint256 agentId, address wallet) external onlyOwner(agentId) {
        agents[agentId].wallet = wallet;
    }

    function unsetAgentWallet(uint256 agentId) external onlyOwner(agentId) {
        delete agents[agentId].wallet;
    }

    function transferFrom(address from, address to, uint256 agentId) external onlyOwner(agentId) {
        agents[agentId].owner = to;
        delete agents[agentId].wallet;
        emit Transfer(from, to, agentId);
    }

    function minted(uint256 agentId) private view returns (Agent storage) {
        if (agentId >= agents.length) revert ERC721NonexistentToken(agentId);
        return agents[agentId];
    }
}
