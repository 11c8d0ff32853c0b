# A season on Base. These addresses have not been checked against the live chain: admission checks
# each token and pool when the season is created, and refuses with the figure that it measured.
id: base-1
# firstDay: 2027-01-04   # by default today, or tomorrow from 20:00 UTC
days: 30
capitalCents: 10000000
positionCapBps: 3500
participationFloorBps: 2000
minDepthUsd: 10000
admission: open # or a list of public keys
autoRenew: true

# A path is the token's USDC pool, or its WETH pool followed by the WETH/USDC pool.
universe:
  - instrumentId: WETH
    token: "0x4200000000000000000000000000000000000006"
    decimals: 18
    paths:
      - protocol: uniswap-v3
        pools:
          - "0xd0b53d9277642d899df5c87a3966a349a798f224"
      - protocol: slipstream
        pools:
          - "0xb2cc224c1c9fee385f8ad6a55b4d94e92359dc59"

  - instrumentId: cbBTC
    token: "0xcbB7C0000aB88B473b1f5aFd9ef808440eed33Bf"
    decimals: 8
    paths:
      - protocol: uniswap-v3
        pools:
          - "0xfbb6eed8e7aa03b138556eedaf5d271a5e1e43ef"
      - protocol: slipstream
        pools:
          - "0x4e962bb3889bf030368f56810a9c96b83cb3e778"

  - instrumentId: AERO
    token: "0x940181a94A35A4569E4529A3CDfB74e38FD98631"
    decimals: 18
    paths:
      - protocol: uniswap-v3
        pools:
          - "0x3d5d143381916280ff91407febeb52f2b60f33cf"
          - "0xd0b53d9277642d899df5c87a3966a349a798f224"
      - protocol: slipstream
        pools:
          - "0x82321f3beb69f503380d6b233857d5c43562e2d0"
          - "0xb2cc224c1c9fee385f8ad6a55b4d94e92359dc59"

  - instrumentId: MORPHO
    token: "0xbaa5cc21fd487b8fcc2f632f3f4e8d37262a0842"
    decimals: 18
    paths:
      - protocol: uniswap-v3
        pools:
          - "0x2f42df4af5312b492e9d7f7b2110d9c7bf2d9e4f"
          - "0xd0b53d9277642d899df5c87a3966a349a798f224"
      - protocol: slipstream
        pools:
          - "0xb5f0b4ae66c14f7efaa9aa1468e8fc536a3e288c"
          - "0xb2cc224c1c9fee385f8ad6a55b4d94e92359dc59"

  - instrumentId: AAVE
    token: "0x63706e401c06ac8513145b7687A14804d17f814b"
    decimals: 18
    paths:
      - protocol: uniswap-v3
        pools:
          - "0x2e86514cfd61fb19c5cf2b879d536d273d6e693d"
          - "0xd0b53d9277642d899df5c87a3966a349a798f224"
      - protocol: slipstream
        pools:
          - "0x4a79b0168296c0ef7b8f314973b82ad406a29f1b"
          - "0xb2cc224c1c9fee385f8ad6a55b4d94e92359dc59"

  - instrumentId: VIRTUAL
    token: "0x0b3e328455c4059EEb9e3f84b5543F74E24e7E1b"
    decimals: 18
    paths:
      - protocol: uniswap-v3
        pools:
          - "0x9c087eb773291e50cf6c6a90ef0f4500e349b903"
          - "0xd0b53d9277642d899df5c87a3966a349a798f224"
      - protocol: slipstream
        pools:
          - "0x3f0296bf652e19bca772ec3df08b32732f93014a"
          - "0xb2cc224c1c9fee385f8ad6a55b4d94e92359dc59"

  - instrumentId: BRETT
    token: "0x532f27101965dd16442e59d40670faf5ebb142e4"
    decimals: 18
    paths:
      - protocol: uniswap-v3
        pools:
          - "0xba3f945812a83471d709bce9c3ca699a19fb46f7"
          - "0xd0b53d9277642d899df5c87a3966a349a798f224"
      - protocol: slipstream
        pools:
          - "0x4e829f8a5213c42535ab84aa40bd4adcce9cba02"
          - "0xb2cc224c1c9fee385f8ad6a55b4d94e92359dc59"
