# Counts primes, tabulates the counts, and draws them. It has two of the usual mistakes:
# 100M is too little for the larger sieves, and chart.mjs has a bug.
defaults: { memory: 100M, time: 5m }
jobs:
  - name: sieve
    run: node sieve.mjs "$millions"
    each: { millions: [5, 10, 100, 110, 120, 130] }
    outputs: ["out/$millions.txt"]
  - name: table
    run: node table.mjs
    after: [sieve]
  - name: chart
    run: node chart.mjs
    after: [table]
