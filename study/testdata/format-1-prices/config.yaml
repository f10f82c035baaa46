name: prices
seeds: 1
env:
  kind: prices
  file: /tmp/data/dirty.csv
  date_column: ""
  price_column: ""
  date_format: ""
  decimal: ""
  zone: ""
  ticker: ""
  hedge: ""
  hedge_date_column: ""
  hedge_price_column: ""
  hedge_date_format: ""
  hedge_decimal: ""
  hedge_zone: ""
  hedge_ticker: ""
  features: []
  known_at_stamp: []
  feature_date_column: ""
  feature_date_format: ""
  feature_decimal: ""
  feature_zone: ""
  from: ""
  until: ""
  hedge_ratio: 0
  cost_bps: 5
  borrow: 0
  delay: 1
  window: 0
  episode: 256
  train_on: history
  bars_per_year: 0
  train_bars: 125
  test_bars: 0
  folds: 1
  validation_share: 0.25
agents:
  - name: flat
    kind: flat
  - name: buy-and-hold
    kind: buy-and-hold
  - name: rule
    kind: rule
  - name: tabular
    kind: tabular
    steps: 300
    bands: 7
    epsilon: 0.2
    epsilon_end: 1
    epsilon_decay: 1
    alpha: 0.1
    gamma: 0.95
    update: q-learning
    n_step: 1
    lambda: 0
    path: fresh
    reward: pnl
    risk_aversion: 0.05
exact: true
drawn_seeds: 0
