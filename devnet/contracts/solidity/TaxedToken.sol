// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

/// An ERC-20 that anyone may mint. It keeps `taxBps` of every transfer, out of what the recipient gets.
contract TaxedToken {
    string public symbol;
    uint8 public immutable decimals;
    uint256 private immutable taxBps;
    uint256 public totalSupply;
    mapping(address => uint256) public balanceOf;
    mapping(address => mapping(address => uint256)) public allowance;

    event Transfer(address indexed from, address indexed to, uint256 value);
    event Approval(address indexed owner, address indexed spender, uint256 value);

    constructor(string memory symbol_, uint8 decimals_, uint256 taxBps_) {
        (symbol, decimals, taxBps) = (symbol_, decimals_, taxBps_);
    }

    function mint(address to, uint256 value) external {
        totalSupply += value;
        credit(address(0), to, value);
    }

    function approve(address spender, uint256 value) external returns (bool) {
        emit Approval(msg.sender, spender, allowance[msg.sender][spender] = value);
        return true;
    }

    function transfer(address to, uint256 value) external returns (bool) {
        return transferFrom(msg.sender, to, value);
    }

    function transferFrom(address from, address to, uint256 value) public returns (bool) {
        bool usesAllowance = from != msg.sender && allowance[from][msg.sender] != type(uint256).max;
        if (usesAllowance) allowance[from][msg.sender] -= value;
        uint256 tax = value * taxBps / 10_000;
        balanceOf[from] -= value;
        credit(from, address(this), tax);
        credit(from, to, value - tax);
        return true;
    }

    function credit(address from, address to, uint256 value) private {
        balanceOf[to] += value;
        emit Transfer(from, to, value);
    }
}
