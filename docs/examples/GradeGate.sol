// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

/// Admits a wallet that shows a Trackrecord proof of a good enough grade on this chain.
/// A proof comes from GET /v1/wallets/{chain}/{address}/proof. No call to EAS is needed.
contract GradeGate {
    /// These fields of the proof's `sig.message` and `sig.signature`. The rest are constant.
    struct Proof {
        uint64 time;
        uint64 expirationTime;
        bytes data;
        bytes32 salt;
        uint8 v;
        bytes32 r;
        bytes32 s;
    }

    /// What `data` holds.
    struct Report {
        string ktId;
        address wallet;
        uint32 chainId;
        uint8 score;
        string grade;
        uint16 txCount;
        string coverage;
        string methodVersion;
        bytes32 reportHash;
    }

    error NotSignedByAttester();
    error Expired();
    error OtherChain();
    error OtherMethod();
    error GradeTooLow();

    /// Proofs are signed for Sepolia's EAS, whichever chain checks them.
    bytes32 private constant DOMAIN = keccak256(
        abi.encode(
            keccak256("EIP712Domain(string name,string version,uint256 chainId,address verifyingContract)"),
            keccak256("EAS Attestation"),
            keccak256("0.26"),
            11155111,
            0xC2679fBD37d54388Ce493F1DB75320D236e1815e
        )
    );
    bytes32 private constant ATTEST_TYPE = keccak256(
        "Attest(uint16 version,bytes32 schema,address recipient,uint64 time,uint64 expirationTime,bool revocable,bytes32 refUID,bytes data,bytes32 salt)"
    );
    bytes32 private constant REPORT_SCHEMA = keccak256(
        abi.encodePacked(
            "string ktId,address wallet,uint32 chainId,uint8 score,string grade,uint16 txCount,string coverage,string methodVersion,bytes32 reportHash",
            address(0),
            true
        )
    );

    address public immutable attester;
    /// The worst grade that passes, as one letter such as "B".
    bytes1 public immutable minGrade;
    /// The same letter means different things under different methods.
    bytes32 public immutable methodHash;

    /// Admission lasts as long as the proof does.
    mapping(address wallet => uint64 time) public admittedUntil;

    constructor(address attester_, bytes1 minGrade_, string memory methodVersion) {
        // ecrecover gives the zero address for a bad signature.
        require(attester_ != address(0), "no attester");
        require(minGrade_ >= "A" && minGrade_ <= "F", "minGrade is A to F");
        attester = attester_;
        minGrade = minGrade_;
        methodHash = keccak256(bytes(methodVersion));
    }

    function enter(Proof calldata proof) external {
        check(msg.sender, proof);
        admittedUntil[msg.sender] = proof.expirationTime;
    }

    /// Reverts unless the proof is the attester's, is about this wallet, and passes.
    function check(address wallet, Proof calldata proof) public view returns (Report memory report) {
        if (ecrecover(digest(wallet, proof), proof.v, proof.r, proof.s) != attester) {
            revert NotSignedByAttester();
        }
        if (block.timestamp >= proof.expirationTime) revert Expired();

        // A struct's encoding is that of its fields, after one word that says where they start.
        report = abi.decode(bytes.concat(abi.encode(32), proof.data), (Report));
        if (report.chainId != block.chainid) revert OtherChain();
        if (keccak256(bytes(report.methodVersion)) != methodHash) revert OtherMethod();
        // A later letter is a worse grade.
        if (bytes(report.grade)[0] > minGrade) revert GradeTooLow();
    }

    function digest(address wallet, Proof calldata proof) private pure returns (bytes32) {
        bytes32 message = keccak256(
            abi.encode(
                ATTEST_TYPE,
                2, // version
                REPORT_SCHEMA,
                wallet,
                proof.time,
                proof.expirationTime,
                false, // revocable
                bytes32(0), // refUID
                keccak256(proof.data),
                proof.salt
            )
        );
        return keccak256(abi.encodePacked("\x19\x01", DOMAIN, message));
    }
}
