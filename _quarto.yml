project:
  type: website
  output-dir: _docs

format:
  html:
    theme: default
    css: styles.css
    toc: true
    html-math-method: mathml # needs no script from another site
    tbl-colwidths: false
    grid:
      sidebar-width: 270px
      body-width: 880px
      margin-width: 200px

website:
  title: mstr_nb
  page-navigation: true
  bread-crumbs: false
  search: true
  sidebar:
    style: docked
    collapse-level: 2
    contents:
      - text: Home
        href: index.ipynb
      - section: Guide
        contents:
          - guide/coming_from.ipynb
          - guide/saving.ipynb
          - guide/contributing.ipynb
      - reference.qmd
      - section: How it works
        contents:
          - how_it_works.qmd
          - errors.ipynb
          - section: Numerics
            contents:
              - numerics/compile.ipynb
              - numerics/linalg.ipynb
              - numerics/special.ipynb
              - numerics/variates.ipynb
              - numerics/stable.ipynb
              - numerics/tensors.ipynb
              - numerics/slice.ipynb
              - numerics/files.ipynb
          - section: Data
            contents:
              - data/dates.ipynb
              - data/tables.ipynb
              - data/lags.ipynb
              - data/recipes.ipynb
              - data/design.ipynb
              - data/panels.ipynb
              - data/checks.ipynb
              - data/rows.ipynb
              - data/inputs.ipynb
          - section: States
            contents:
              - states/ffbs.ipynb
              - states/smoother.ipynb
              - states/chain.ipynb
              - states/markov.ipynb
              - states/changepoint.ipynb
          - section: Noise
            contents:
              - noise/density.ipynb
              - noise/gaussian.ipynb
              - noise/student_t.ipynb
          - section: Priors
            contents:
              - priors/regression.ipynb
              - priors/normal.ipynb
              - priors/bridge_sampler.ipynb
              - priors/bridge.ipynb
              - priors/parafac_state.ipynb
              - priors/soft_parafac.ipynb
              - priors/misfit.ipynb
              - priors/parafac_scales.ipynb
              - priors/parafac_gibbs.ipynb
          - section: Results
            contents:
              - results/diagnostics.ipynb
              - results/convergence.ipynb
              - results/terms.ipynb
              - results/breaks.ipynb
              - results/contrast.ipynb
              - results/sparse.ipynb
              - results/summary.ipynb
              - results/draws.ipynb
              - results/replay.ipynb
              - results/estimate.ipynb
              - results/importance.ipynb
              - results/criteria.ipynb
              - results/predictive.ipynb
              - results/forecast.ipynb
              - results/prediction.ipynb
              - results/style.ipynb
              - results/coefficient_plots.ipynb
              - results/plots.ipynb
              - results/fan.ipynb
              - results/fit.ipynb
              - results/datatree.ipynb
              - results/storage.ipynb
          - section: Models and tools
            contents:
              - selection.ipynb
              - estimator.ipynb
              - package.ipynb
              - demo.ipynb
