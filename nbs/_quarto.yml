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
      - section: Tutorials
        contents:
          - tutorials/first_model.ipynb
          - tutorials/change_points.ipynb
          - tutorials/own_table.ipynb
          - tutorials/panels.ipynb
          - tutorials/choosing.ipynb
          - tutorials/forecasting.ipynb
          - tutorials/priors.ipynb
      - section: Applications
        contents:
          - applications/volatility.ipynb
          - applications/partisanship.ipynb
          - applications/fred_md.ipynb
          - applications/selection.ipynb
          - applications/simulations.ipynb
      - section: Guide
        contents:
          - guide/coming_from.ipynb
          - guide/inputs.ipynb
          - guide/saving.ipynb
          - guide/performance.ipynb
          - guide/departures.ipynb
          - guide/limits.ipynb
          - guide/contributing.ipynb
      - reference.qmd
      - section: How it works
        contents:
          - how_it_works.qmd
          - errors.ipynb
          - section: Numerics
            contents:
              - numerics/compile.ipynb
              - numerics/kernel_cache.ipynb
              - numerics/borrowing.ipynb
              - numerics/lanes.ipynb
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
              - data/downloads.ipynb
              - data/datasets.ipynb
              - data/expressions.ipynb
              - data/rows.ipynb
              - data/inputs.ipynb
              - data/formulas.ipynb
              - data/encoding.ipynb
              - data/later.ipynb
              - data/future.ipynb
              - data/simulate.ipynb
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
              - priors/parafac_blocked.ipynb
              - priors/parafac_backfit.ipynb
              - priors/parafac_scales.ipynb
              - priors/parafac_gibbs.ipynb
          - section: Sampling
            contents:
              - sampling/specification.ipynb
              - sampling/state.ipynb
              - sampling/break_proposals.ipynb
              - sampling/residuals.ipynb
              - sampling/statistics.ipynb
              - sampling/joint.ipynb
              - sampling/break_moves.ipynb
              - sampling/scaling.ipynb
              - sampling/problem.ipynb
              - sampling/rows.ipynb
              - sampling/sweep.ipynb
              - sampling/chain.ipynb
              - sampling/labels.ipynb
              - sampling/parallel.ipynb
              - sampling/posterior.ipynb
              - sampling/rounds.ipynb
              - sampling/search.ipynb
              - sampling/snapshots.ipynb
              - sampling/run.ipynb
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
              - results/chib.ipynb
              - results/tempering.ipynb
              - results/evidence.ipynb
              - results/predictive.ipynb
              - results/forecast.ipynb
              - results/prediction.ipynb
              - results/style.ipynb
              - results/coefficient_plots.ipynb
              - results/plots.ipynb
              - results/fan.ipynb
              - results/datatree.ipynb
              - results/fit.ipynb
              - results/storage.ipynb
          - section: Backtests
            contents:
              - backtesting/baselines.ipynb
              - backtesting/scores.ipynb
              - backtesting/backtest.ipynb
          - section: Models and tools
            contents:
              - models.ipynb
              - selection.ipynb
              - estimator.ipynb
              - package.ipynb
              - demo.ipynb
