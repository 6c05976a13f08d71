"""Writes scikit-learn's ridge fits to the first rows of tecator.csv, fewer and more than its columns."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import RidgeCV
from sklearn.preprocessing import StandardScaler

here, answers = Path(__file__).parent, {}
spectra = pd.read_csv(here / "tecator.csv")
x, y = spectra.drop(columns="fat"), spectra["fat"]
for rows in (60, 172):
    scaler = StandardScaler().fit(x[:rows])
    fit = RidgeCV(10 ** np.arange(-6, 5, 0.25), gcv_mode="svd").fit(scaler.transform(x[:rows]), y[:rows])
    answers[rows] = {
        "penalty": fit.alpha_,
        "loo_rmse": (-fit.best_score_) ** 0.5,
        "predictions": fit.predict(scaler.transform(x[172:])).tolist(),
    }
(here / "tecator_ridge.json").write_text(json.dumps(answers) + "\n")
