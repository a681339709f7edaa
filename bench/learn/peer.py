"""Fits the peer of one estimator, and scores its predictions beside Forestall's."""

import json
import sys
import time

import lightgbm
import numpy as np
from sklearn import metrics
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import NearestNeighbors
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

folder, columns, recipe = sys.argv[1], int(sys.argv[2]), json.loads(sys.argv[3])
kind = recipe["kind"]


def read(name):
    return np.fromfile(f"{folder}/{name}", np.float32)


def standardised(*steps):
    return make_pipeline(SimpleImputer(), StandardScaler(), *steps)


def make_peer():
    threads = recipe.get("threads", -1)
    boosting = dict(
        n_jobs=threads,
        colsample_bytree=recipe.get("featureShare", 1),
        reg_lambda=recipe.get("l2", 0),
        min_child_samples=recipe.get("leafRows", 20),
        extra_trees=recipe.get("randomThresholds", False),
        verbose=-1,
    )
    if kind == "quantile":
        return lightgbm.LGBMRegressor(objective=kind, alpha=recipe["quantiles"][0], **boosting)
    linear = LinearDiscriminantAnalysis()
    return {
        "boosted": lightgbm.LGBMClassifier(**boosting),
        "forest": RandomForestClassifier(recipe.get("trees", 100), n_jobs=threads, random_state=1),
        "lda": standardised(linear),
        "elda": standardised(PolynomialFeatures(include_bias=False), linear),
        "qda": standardised(GaussianNB()),
        "logistic": standardised(LogisticRegression(tol=1e-8, max_iter=1000)),
    }[kind]


def score(truth, predictions):
    if kind == "quantile":
        return metrics.mean_pinball_loss(truth, predictions, alpha=recipe["quantiles"][0])
    if predictions.shape[1] == 2:
        return metrics.roc_auc_score(truth, predictions[:, 1])
    return metrics.roc_auc_score(truth, predictions, multi_class="ovr")


def compare_models():
    peer = make_peer()
    began, began_cpu = time.perf_counter(), time.process_time()
    peer.fit(features, targets)
    seconds, cpu_seconds = time.perf_counter() - began, time.process_time() - began_cpu
    unseen, truth = read("unseen-features").reshape(-1, columns), read("unseen-targets")
    theirs = peer.predict(unseen) if kind == "quantile" else peer.predict_proba(unseen)
    ours = read("ours").reshape(theirs.shape)
    return dict(
        seconds=seconds,
        cpuSeconds=cpu_seconds,
        ourScore=float(score(truth, ours)),
        peerScore=float(score(truth, theirs)),
        meanGap=float(np.abs(ours - theirs).mean()),
    )


def compare_scaling():
    theirs = standardised().fit_transform(features)
    return dict(meanGap=float(np.abs(read("ours").reshape(theirs.shape) - theirs).mean()))


def compare_smote():
    """How far each new row is from the segments that join scikit-learn's five neighbours."""
    rare = features[targets == np.bincount(targets.astype(int)).argmin()].astype(float)
    near = NearestNeighbors(n_neighbors=5).fit(rare).kneighbors(return_distance=False)
    starts = np.repeat(rare, 5, axis=0)
    spans = rare[near.ravel()] - starts
    gaps = []
    for row in read("ours").reshape(-1, columns):
        along = np.clip(((row - starts) * spans).sum(1) / (spans**2).sum(1), 0, 1)
        gaps.append(np.linalg.norm(starts + along[:, None] * spans - row, axis=1).min())
    return dict(meanGap=float(np.mean(gaps)))


features, targets = read("features").reshape(-1, columns), read("targets")
compare = {"scaling": compare_scaling, "smote": compare_smote}.get(kind, compare_models)
print(json.dumps(compare()))
