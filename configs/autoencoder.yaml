# Autoencoders face principal components on a panel of 20 assets. Where its
# factors act along lines, PCA is hard to beat; where they act along curves, a deep network does.
name: autoencoder
seeds: 10
data: {kind: factors, assets: 20, error_rate: 0.01, error_size: 6}
agents:
  - {kind: pca}
  - {name: linear, kind: autoencoder, linear: true}
  - {name: deep, kind: autoencoder, hidden: [32, 32]}
grid:
  - {key: data.curvature, values: [0, 0.5]}
  - {key: data.factors, values: [1, 3, 5]}   # each model keeps as many
  - {key: data.examples, values: [500, 4000]}
