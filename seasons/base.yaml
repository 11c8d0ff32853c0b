# A season on Base. These addresses have not been checked against the live chain: admission checks
# each token when the season is created, and refuses with the figure that it measured.
id: base-1
# firstDay: 2027-01-04   # by default today, or tomorrow from 20:00 UTC
days: 30
capitalCents: 10000000
positionCapBps: 3500
participationFloorBps: 2000
minDepthUsd: 10000
admission: open # or a list of public keys
keysPerClient: 20
reservedSeats: 1000
autoRenew: true

# Admission finds each token's deepest pools on two protocols, and fixes them in the manifest.
universe:
  - instrumentId: WETH
    token: "0x4200000000000000000000000000000000000006"
  - instrumentId: cbBTC
    token: "0xcbB7C0000aB88B473b1f5aFd9ef808440eed33Bf"
  - instrumentId: AERO
    token: "0x3f5bF3EdAc59d650D8fDf9657a71F2f904A3a4Ee" # Aero's token, not Aerodrome's earlier one
  - instrumentId: MORPHO
    token: "0xbaa5cc21fd487b8fcc2f632f3f4e8d37262a0842"
  - instrumentId: AAVE
    token: "0x63706e401c06ac8513145b7687A14804d17f814b"
  - instrumentId: VIRTUAL
    token: "0x0b3e328455c4059EEb9e3f84b5543F74E24e7E1b"
  - instrumentId: BRETT
    token: "0x532f27101965dd16442e59d40670faf5ebb142e4"
