"""Prediction, comparison and cross-validation. Every model is fitted before the clock starts."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import statsmodels.api as sm

import regress
from benchmarks.harness import Result, best_time, r_peer

ROWS, COLUMNS, FOLDS = 1_000_000, 20, 10
COMPARED_ROWS = 200_000  # the peers refit each fold, which takes minutes at a million rows
R_DATA = """set.seed(1); x <- matrix(rnorm({n} * {p}), {n}) + rnorm({n})
    d <- data.frame(x, y = rowSums(x) + rnorm({n})); big <- lm(y ~ ., d)"""


def correlated(rows: int, seed: int) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    x = random.normal(size=(COLUMNS, rows)) + random.normal(size=rows)
    return pd.DataFrame(x.T).add_prefix("x").assign(y=x.sum(axis=0) + random.normal(size=rows))


def arrays(frame: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    return frame["y"].to_numpy(), np.column_stack([np.ones(len(frame)), frame.drop(columns="y")])


def run() -> Iterator[Result]:
    yield from predictions()
    yield from comparisons()


def predictions() -> Iterator[Result]:
    old, new = correlated(ROWS, 1), correlated(ROWS, 2)
    new_columns, shape = arrays(new)[1], f"{ROWS:,} × {COLUMNS}"
    model, covariates = sm.OLS(*arrays(old)), new.drop(columns="y")
    both = 'predict(big, d, interval = "prediction", se.fit = TRUE)'
    for errors, kind in (("classical", "nonrobust"), ("HC3", "HC3")):
        fit, peer = regress.fit(old, "y ~ .", errors=errors), model.fit(cov_type=kind, use_t=True)

        def their_intervals(columns: object, peer=peer) -> object:
            predicted = peer.get_prediction(columns)
            return predicted.conf_int(), predicted.conf_int(obs=True)

        ours, task = best_time(lambda fit=fit: fit.predict(new)), f"Predict with intervals, {errors} errors"
        peers = {"statsmodels": best_time(lambda: their_intervals(sm.add_constant(covariates)))}
        peers |= r_peer(R_DATA.format(n=ROWS, p=COLUMNS), both) if errors == "classical" else {}
        yield Result(task, shape, ours, peers, speedup=2)
        # Less work: the peer neither builds its matrix nor checks a row for gaps or extrapolation.
        peers = {"statsmodels": best_time(lambda: their_intervals(new_columns))}
        yield Result(f"{task}, against a ready matrix", shape, ours, peers)


def comparisons() -> Iterator[Result]:
    frame, half = correlated(COMPARED_ROWS, 1), COLUMNS // 2
    y, x = arrays(frame)
    fits = regress.fit(frame, "y ~ " + " + ".join(frame.columns[:half])), regress.fit(frame, "y ~ .")
    small, big = sm.OLS(y, x[:, : half + 1]).fit(), sm.OLS(y, x).fit()
    folds = np.random.default_rng(0).permutation(len(y)) % FOLDS

    def theirs() -> object:
        figures = [big.compare_f_test(small)]
        for fit in (small, big):
            figures.append((fit.aic, fit.bic, fit.rsquared_adj, fit.get_influence().ess_press))
            for fold in range(FOLDS):
                out, columns = folds == fold, fit.model.exog
                predicted = sm.OLS(y[~out], columns[~out]).fit(method="qr").predict(columns[out])
                figures.append(((y[out] - predicted) ** 2).sum())
        return figures

    setup = R_DATA.format(n=COMPARED_ROWS, p=COLUMNS)
    setup += f"; small <- lm(y ~ ., d[-(1:{half})]); folds <- sample(nrow(d)) %% {FOLDS}"
    work = """anova(small, big)
        for (fit in list(small, big)) {
          AIC(fit); BIC(fit); sum((resid(fit) / (1 - hatvalues(fit)))^2); m <- unname(model.matrix(fit))
          for (k in unique(folds)) {
            out <- folds == k; sum((d$y[out] - m[out, ] %*% .lm.fit(m[!out, ], d$y[!out])$coefficients)^2)
          }
        }"""
    task = f"Compare two fits: AIC, BIC, F test, leave-one-out and {FOLDS}-fold error"
    peers = {"statsmodels": best_time(theirs)} | r_peer(setup, work)
    ours = best_time(lambda: regress.compare(*fits, folds=FOLDS))
    yield Result(task, f"{COMPARED_ROWS:,} × {COLUMNS}", ours, peers, speedup=2)
    large = correlated(ROWS, 1)
    fits = regress.fit(large, fits[0].spec.formula), regress.fit(large, "y ~ .")
    yield Result(task, f"{ROWS:,} × {COLUMNS}", best_time(lambda: regress.compare(*fits, folds=FOLDS)))
