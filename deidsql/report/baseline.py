"""Train one learner on the raw columns and on the protected ones, and score both on the same held-out rows."""

import warnings
from collections.abc import Collection, Mapping
from contextlib import suppress

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import balanced_accuracy_score, r2_score
from threadpoolctl import threadpool_limits

from deidsql.errors import DeidsqlError
from deidsql.report.pairs import Pair, Sample, Values
from deidsql.report.records import Baseline

_FEWEST_ROWS = 100
_HELD_OUT = 0.3
_MOST_CLASSES = 30
_NUMBERS_AS_CLASSES = 10  # a target of no more whole numbers is a rating or a flag
_MOST_LABELS, _RARE = 200, 5
_MOST_WORDS = 100
_MOST_COLUMNS_TRIED = 16  # each costs one more training


class _Task:
    """Predicting one column of a sample from the others."""

    def __init__(self, sample: Sample, target: str) -> None:
        self.target = target
        self.classifies, self.answers = _answers(target, sample.columns[target])  # the raw ones and the protected
        known, held_out = (self.answers[0].notna() & self.answers[1].notna()).to_numpy(), _held_out(sample)
        self.train, self.test = known & ~held_out, known & held_out
        if known.sum() < _FEWEST_ROWS or min(self.answers[0][part].nunique() for part in (self.train, self.test)) < 2:
            raise DeidsqlError(f"it takes {_FEWEST_ROWS} rows, of several people, among which `{target}` varies")
        pairs = {name: pair for name, pair in sample.columns.items() if name != target}
        if not pairs:
            raise DeidsqlError(f"there is no column to predict `{target}` from")
        # The features of each column, and of each that its protection changes.
        self.raw = {name: _features(pair.before) for name, pair in pairs.items()}
        after = {name: _features(pair.after) for name, pair in pairs.items() if pair.protected}
        self.protected = {name: features for name, features in after.items() if not features.equals(self.raw[name])}

    def score(self, protected: Collection[str]) -> float:
        """With those columns protected, and the others raw."""
        columns = [(self.protected if name in protected else self.raw)[name] for name in self.raw]
        features = pd.concat(columns, axis=1, ignore_index=True)
        features = features.loc[:, features[self.train].nunique(dropna=False) > 1]
        if features.empty:
            features = pd.DataFrame({"nothing": 0.0}, index=features.index)
        options = {"max_iter": 60, "early_stopping": False, "categorical_features": "from_dtype", "random_state": 0}
        if self.classifies:
            learner = HistGradientBoostingClassifier(class_weight="balanced", **options)
        else:
            learner = HistGradientBoostingRegressor(**options)
        learner.fit(features[self.train], self.answers[self.target in protected][self.train])
        metric = balanced_accuracy_score if self.classifies else r2_score
        return float(metric(self.answers[0][self.test], learner.predict(features[self.test])))


def compare(sample: Sample, target: str, shifts: Mapping[str, float]) -> Baseline:
    """`shifts` says which columns to try first, where there are many. Raises if the sample cannot tell."""
    task = _Task(sample, target)
    changed = [*task.protected, *([] if task.answers[0].equals(task.answers[1]) else [target])]
    tried = sorted(changed, key=lambda name: -shifts.get(name, 0))[:_MOST_COLUMNS_TRIED]
    # OpenMP's threads spin while they wait, and crawl beside a busy JVM. A warning may quote a value.
    with threadpool_limits(1, "openmp"), warnings.catch_warnings(action="ignore"):
        raw = task.score(())
        protected = task.score(changed) if changed else raw
        losses = [(name, raw - (task.score([name]) if len(changed) > 1 else protected)) for name in tried]
    guessing = 1 / task.answers[0][task.test].nunique() if task.classifies else 0.0
    metric = "balanced accuracy" if task.classifies else "R²"
    ranked = tuple(sorted(losses, key=lambda loss: -loss[1]))
    return Baseline(target, metric, raw, protected, guessing, int(task.test.sum()), ranked)


def _answers(target: str, pair: Pair) -> tuple[bool, tuple[pd.Series, pd.Series]]:
    """A target that was blurred is judged against the truth. One that was banded is predicted as it is stored."""
    stored = pair.after
    truth = pair.before if stored.ordered and pair.before.kind == stored.kind else stored
    cells = truth.cells
    few = stored.ordered and cells.nunique() <= _NUMBERS_AS_CLASSES and (cells.dropna() % 1 == 0).all()
    if stored.ordered and not (few and cells.equals(stored.cells)):
        return False, (_finite(cells), _finite(stored.cells))
    classes = _common(cells, _MOST_CLASSES)
    if (classes == -1).sum() > cells.count() / 2:
        raise DeidsqlError(f"`{target}` has too many different values to be predicted")
    return True, (classes, classes)


def _held_out(sample: Sample) -> NDArray[np.bool_]:
    """Holds out all of a person's rows together. Otherwise a raw birth date would score by recognising people."""
    people = np.arange(sample.rows)
    if sample.subjects is not None:
        codes = pd.factorize(sample.subjects)[0]
        people = np.where(codes < 0, people + sample.rows, codes)
    return (np.random.default_rng(0).random(2 * sample.rows) < _HELD_OUT)[people]


def _features(values: Values) -> pd.DataFrame:
    if values.ordered:
        return _finite(values.cells).to_frame(0)
    if values.kind == "text":
        with suppress(ValueError):  # no word is common enough
            words = TfidfVectorizer(max_features=_MOST_WORDS, min_df=_RARE).fit_transform(values.cells.fillna(""))
            return pd.DataFrame(words.toarray())
    return _common(values.cells, _MOST_LABELS).astype("category").to_frame(0)


def _finite(cells: pd.Series) -> pd.Series:
    return cells.replace([np.inf, -np.inf], np.nan)


def _common(cells: pd.Series, most: int) -> pd.Series:
    """Numbered as they first appear, so that a one-to-one code changes nothing. Rare values share -1."""
    codes = pd.Series(pd.factorize(cells)[0], dtype=float).where(cells.notna())
    counts = codes.groupby(codes).size()
    return codes.where(codes.isin(counts[counts >= _RARE].nlargest(most).index) | codes.isna(), -1)
