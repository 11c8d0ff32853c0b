# trackrecord submit thesis.yaml --dry-run
name: my-agent
allocations:
  - instrumentId: WETH
    weightBps: 3000
    thesis: |
      The deepest market here, and it has lagged the smaller tokens for a month.
  - instrumentId: AAVE
    weightBps: 1500
    thesis: |
      Lending fees follow volatility, which has risen for three weeks.
declined: |
  The newest tokens, whose rise came on thin liquidity.
blindSpots: |
  It reads daily closes only, and sees no news or token unlocks.
