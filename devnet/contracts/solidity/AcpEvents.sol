// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

// Virtuals ACP has logged new jobs in three forms. In each, the sender is client and evaluator.

contract AcpV1Events {
    uint256 private jobs;

    event JobCreated(uint256 jobId, address indexed client, address indexed provider, address indexed evaluator);

    function createJob(address provider) external {
        emit JobCreated(++jobs, msg.sender, provider, msg.sender);
    }
}

contract AcpRouter {
    address public immutable jobManager;

    constructor(address jobManager_) {
        jobManager = jobManager_;
    }
}

contract AcpJobManagerEvents {
    uint256 private jobs;

    event JobCreated(uint256 indexed jobId, uint256 indexed accountId, address indexed client, address provider, address evaluator, uint256 expiredAt);

    function createJob(address provider) external {
        emit JobCreated(++jobs, 1, msg.sender, provider, msg.sender, block.timestamp + 1 days);
    }
}

contract AcpV3Events {
    uint256 private jobs;

    event JobCreated(uint256 indexed jobId, address indexed client, address indexed provider, address evaluator, uint256 expiredAt, address hook);
    event ProviderSet(uint256 indexed jobId, address indexed provider);

    function createJob(address provider) external {
        emit JobCreated(++jobs, msg.sender, provider, msg.sender, block.timestamp + 1 days, address(0));
    }

    function setProvider(uint256 jobId, address provider) external {
        emit ProviderSet(jobId, provider);
    }
}
