"""Scores quick beside scikit-learn's MLPClassifier on its four small sets, saved as CSV. Usage: small_sets.py MNISTBENCH"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import mean

from pandas import DataFrame
from sklearn import datasets
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

SETS = {"digits": datasets.load_digits, "iris": datasets.load_iris, "wine": datasets.load_wine, "breast cancer": datasets.load_breast_cancer}
SPLITS = 5


def in_quern(mnistbench: str, train: DataFrame, test: DataFrame) -> float:
    with tempfile.TemporaryDirectory() as folder:
        train.to_csv(Path(folder, "train.csv"), index=False)
        test.to_csv(Path(folder, "test.csv"), index=False)
        command = [mnistbench, "train", "quick", "--data", folder, "--out", Path(folder, "run"), "--json"]
        done = json.loads(subprocess.run(command, capture_output=True, check=True).stdout.splitlines()[-1])
    return 1 - int(done["test_errors"]) / len(test)


def in_scikit_learn(train: DataFrame, test: DataFrame, seed: int) -> float:
    model = make_pipeline(StandardScaler(), MLPClassifier(max_iter=2000, random_state=seed))
    model.fit(train.drop(columns="target"), train.target)
    return float(model.score(test.drop(columns="target"), test.target))


def main(mnistbench: str) -> None:
    for name, load in SETS.items():
        table = load(as_frame=True).frame
        splits = [train_test_split(table, test_size=0.25, random_state=seed, stratify=table.target) for seed in range(SPLITS)]
        ours = mean(in_quern(mnistbench, train, test) for train, test in splits)
        theirs = mean(in_scikit_learn(train, test, seed) for seed, (train, test) in enumerate(splits))
        print(f"{name}: quick {ours:.1%}, MLPClassifier {theirs:.1%}")


if __name__ == "__main__":
    main(sys.argv[1])
