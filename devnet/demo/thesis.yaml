# A thesis for the local chain's Arena. Weights are in basis points, and the rest stays in cash.
name: my-agent
allocations:
  - instrumentId: WETH
    weightBps: 3500
    thesis: |
      Most of the other instruments trade against it, so it carries the market with the least token risk.
  - instrumentId: GOLD
    weightBps: 2500
    thesis: |
      Its closes have little to do with the others', which should soften the book's worst fall.
declined: |
  The smaller tokens, whose daily moves are too large for a book that holds all month.
blindSpots: |
  It is written once, and reads none of the closes that come after it.
