"""Model-written assignments of the kinds that other courses set, as plain nbgrader sources with no settings."""

import random
from dataclasses import dataclass, field
from pathlib import Path
from textwrap import dedent

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
ESSAY = (
    "The slope is $\\hat\\beta = 0.42$, so **a unit** adds\n\n$$\\frac{\\Delta y}{\\Delta x} \\approx 0.42$$"
)


@dataclass
class Homework:
    notebooks: dict[str, list[NotebookNode]] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)
    slips: dict[str, tuple[str, str]] = field(
        default_factory=dict
    )  # for each answer: a text, and it mistaken

    def notebook(self, name: str, set_up: str) -> None:
        self.cells = self.notebooks[name] = [new_markdown_cell(f"# {name}")]
        self.cells.append(_marked(new_code_cell(dedent(set_up).strip()), "set_up", locked=True))

    def given(self, code: str) -> None:
        self.cells.append(new_code_cell(dedent(code).strip()))

    def exercise(self, name: str, code: str, slip: tuple[str, str], visible: str, hidden: str = "") -> None:
        head, _, body = (code := dedent(code).strip()).partition("\n")
        assert slip[0] in code
        if head.startswith(("def ", "class ")):
            source = f"{head}\n    ### BEGIN SOLUTION\n{body}\n    ### END SOLUTION"
        else:
            source = f"### BEGIN SOLUTION\n{code}\n### END SOLUTION"
        test = dedent(visible).strip()
        test += f"\n### BEGIN HIDDEN TESTS\n{dedent(hidden).strip()}\n### END HIDDEN TESTS" if hidden else ""
        self.slips[name] = slip
        self.cells += [
            new_markdown_cell(f"## {name}\n\nWrite `{name}`, as the lecture describes it."),
            _marked(new_code_cell(source), name, solution=True),
            _marked(new_code_cell(test), f"test_{name}", grade=True, locked=True, points=2),
        ]

    def essay(self, name: str) -> None:
        self.cells.append(_marked(new_markdown_cell(ESSAY), name, grade=True, solution=True, points=2))

    def write(self, folder: Path) -> None:
        folder.mkdir(parents=True)
        for name, cells in self.notebooks.items():
            nbformat.write(
                new_notebook(cells=cells, metadata={"kernelspec": KERNEL}), folder / f"{name}.ipynb"
            )
        for name, text in self.files.items():
            (folder / name).write_text(text, encoding="utf-8")


def _marked(cell: NotebookNode, name: str, **claims: object) -> NotebookNode:
    plain = {"schema_version": 3, "grade": False, "solution": False, "locked": False, "grade_id": name}
    cell.metadata["nbgrader"] = plain | claims
    return cell


def plain_python() -> Homework:
    """A first-year problem set."""
    work, chance = Homework(), random.Random(1)
    words = "the of and a to in is you that it he was for on are as with his they at be this from".split()  # noqa: SIM905
    work.files["story.txt"] = "\n".join(
        " ".join(chance.choices(words, k=12)).capitalize() for _ in range(400)
    )
    work.notebook("problems", "import math\nimport re\nfrom collections import Counter")
    work.exercise(
        "primes_below",
        """
        def primes_below(n):
            return [k for k in range(2, n) if all(k % d for d in range(2, math.isqrt(k) + 1))]
        """,
        ("isqrt(k) + 1", "isqrt(k)"),
        "assert primes_below(12) == [2, 3, 5, 7, 11]",
        "assert primes_below(2) == []\nassert len(primes_below(2000)) == 303",
    )
    work.exercise(
        "is_palindrome",
        """
        def is_palindrome(text):
            letters = re.sub("[^a-z]", "", text.lower())
            return letters == letters[::-1]
        """,
        ("text.lower()", "text"),
        "assert is_palindrome('level')\nassert not is_palindrome('python')",
        "assert is_palindrome('A man, a plan, a canal: Panama')\nassert not is_palindrome('Ab')",
    )
    work.exercise(
        "word_counts",
        """
        def word_counts(path):
            with open(path) as file:
                return Counter(file.read().lower().split())
        """,
        (".lower()", ""),
        "counts = word_counts('story.txt')\nassert sum(counts.values()) == 4800",
        f"assert len(counts) == {len(words)}",
    )
    work.given("word_counts('story.txt').most_common(5)")
    work.exercise(
        "merge_sort",
        """
        def merge_sort(items):
            if len(items) < 2:
                return list(items)
            left, right = merge_sort(items[: len(items) // 2]), merge_sort(items[len(items) // 2 :])
            merged = []
            while left and right:
                merged.append((left if left[0] <= right[0] else right).pop(0))
            return merged + left + right
        """,
        ("merged + left + right", "merged + left"),
        "assert merge_sort([3, 1, 2]) == [1, 2, 3]",
        "import random\nitems = [random.random() for _ in range(1000)]\nassert merge_sort(items) == sorted(items)",
    )
    work.exercise(
        "Account",
        """
        class Account:
            def __init__(self, balance=0):
                self.balance = balance

            def withdraw(self, amount):
                if amount > self.balance:
                    raise ValueError("not enough money")
                self.balance -= amount
        """,
        ("amount > self", "amount >= self"),
        """
        from unittest import TestCase
        with TestCase().assertRaises(ValueError):
            Account(5).withdraw(6)
        """,
        "account = Account(5)\naccount.withdraw(5)\nassert account.balance == 0",
    )
    work.essay("complexity")
    return work


def data_science() -> Homework:
    """Clean a table, summarise it, plot it twice, and fit and validate two models."""
    work, chance = Homework(), random.Random(2)
    rows = ["district,area,rooms,age,price"]
    for number in range(2000):
        area, age, district = chance.uniform(30, 200), chance.randrange(90), chance.randrange(4)
        price = 3 * area - age + 25 * district + chance.gauss(100, 30)
        known_age = "" if number % 25 == 0 else age
        rows.append(f"{'NESW'[district]},{area:.1f},{1 + int(area // 35)},{known_age},{price:.1f}")
    work.files["homes.csv"] = "\n".join(rows)
    work.notebook(
        "homes",
        """
        %matplotlib inline
        import matplotlib.pyplot as plt
        import numpy as np
        import pandas as pd
        from sklearn.model_selection import cross_val_score, train_test_split

        raw = pd.read_csv("homes.csv")
        raw.head()
        """,
    )
    work.exercise(
        "clean",
        """
        def clean(table):
            table = table.assign(age=table["age"].fillna(table["age"].median()))
            return table.assign(per_metre=table["price"] / table["area"])
        """,
        ('table["age"].median()', "0"),
        "homes = clean(raw)\nassert homes.shape == (2000, 6)\nassert homes.isna().sum().sum() == 0",
        "assert homes.loc[0, 'age'] == raw['age'].median()",
    )
    work.exercise(
        "by_district",
        'by_district = homes.groupby("district")["price"].agg(["mean", "count"]).sort_values("mean")\nby_district',
        ('.sort_values("mean")', ""),
        "assert list(by_district.columns) == ['mean', 'count']",
        "assert list(by_district.index) == list('NESW')\nassert by_district['count'].sum() == 2000",
    )
    work.exercise(
        "histogram",
        """
        figure, histogram = plt.subplots()
        histogram.hist(homes["price"], bins=20)
        histogram.set(xlabel="price", ylabel="homes", title="Prices")
        plt.show()
        """,
        (", bins=20", ""),
        "assert len(histogram.patches) == 20\nassert histogram.get_xlabel() == 'price'",
    )
    work.exercise(
        "regression",
        """
        from sklearn.linear_model import LinearRegression

        X, y = pd.get_dummies(homes[["area", "age", "district"]], drop_first=True), homes["price"]
        X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.25, random_state=0)
        model = LinearRegression().fit(X_train, y_train)
        predicted = model.predict(X_test)
        """,
        ('"area", "age"', '"rooms", "age"'),
        "assert X_test.shape[0] == 500\nassert model.score(X_test, y_test) > 0.8",
        "np.testing.assert_allclose(model.coef_[0], 3, atol=0.1)",
    )
    work.exercise(
        "residuals",
        """
        figure, residuals = plt.subplots()
        residuals.scatter(predicted, y_test - predicted, s=8)
        residuals.axhline(0, color="black")
        residuals.set(xlabel="predicted price", ylabel="residual")
        plt.show()
        """,
        ("y_test - predicted", "y_test"),
        "assert len(residuals.collections) == 1",
        "assert abs(residuals.collections[0].get_offsets()[:, 1].mean()) < 10",
    )
    work.exercise(
        "accuracy",
        """
        from sklearn.linear_model import LogisticRegression
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import StandardScaler

        classifier = make_pipeline(StandardScaler(), LogisticRegression())
        accuracy = cross_val_score(classifier, X, y > y.median(), cv=5)
        """,
        ("cv=5", "cv=3"),
        "assert len(accuracy) == 5",
        "assert accuracy.mean() > 0.85",
    )
    work.essay("interpretation")
    return work


def several_notebooks() -> Homework:
    """Numerical methods in three parts, with a module of helpers. The last reads a file that the second writes."""
    work = Homework(
        files={
            "helpers.py": "import numpy as np\n\n\ndef grid(a, b, n):\n    return np.linspace(a, b, n + 1)\n"
        }
    )
    set_up = "import numpy as np\nfrom numpy.testing import assert_allclose\n\nfrom helpers import grid"
    work.notebook("part1_roots", set_up)
    work.exercise(
        "bisect",
        """
        def bisect(f, a, b):
            while b - a > 1e-10:
                middle = (a + b) / 2
                a, b = (middle, b) if f(a) * f(middle) > 0 else (a, middle)
            return a
        """,
        ("1e-10", "1e-2"),
        "assert abs(bisect(np.cos, 0, 3) - np.pi / 2) < 0.1",
        "assert_allclose(bisect(lambda x: x**2 - 2, 0, 2), 2**0.5)",
    )
    work.exercise(
        "newton",
        """
        def newton(f, slope, x):
            for _ in range(30):
                x = x - f(x) / slope(x)
            return x
        """,
        ("x - f(x)", "x + f(x)"),
        "assert_allclose(newton(lambda x: x**2 - 9, lambda x: 2 * x, 1.0), 3)",
    )
    work.notebook("part2_integrals", set_up)
    work.exercise(
        "trapezoid",
        """
        def trapezoid(f, a, b, n):
            y = f(grid(a, b, n))
            return (b - a) / n * (y.sum() - (y[0] + y[-1]) / 2)
        """,
        ("(y[0] + y[-1]) / 2", "y[0]"),
        "assert abs(trapezoid(np.sin, 0, np.pi, 1000) - 2) < 1e-4",
        "assert_allclose(trapezoid(lambda x: x, 0, 1, 4), 0.5)",
    )
    work.exercise(
        "errors",
        """
        errors = np.array([(n, abs(trapezoid(np.exp, 0, 1, n) - (np.e - 1))) for n in 2 ** np.arange(2, 12)])
        np.savetxt("errors.txt", errors)
        """,
        ("np.e - 1", "np.e"),
        "assert errors.shape == (10, 2)\nassert errors[-1, 1] < 1e-6",
    )
    work.notebook("part3_fitting", set_up)
    work.exercise(
        "least_squares",
        """
        def least_squares(x, y):
            design = np.column_stack([x, np.ones_like(x)])
            return np.linalg.solve(design.T @ design, design.T @ y)
        """,
        ("[x, np.ones_like(x)]", "[np.ones_like(x), x]"),
        "assert_allclose(least_squares(grid(0, 1, 9), 2 * grid(0, 1, 9) + 1), [2, 1])",
    )
    work.exercise(
        "order",
        'order = -least_squares(*np.log(np.loadtxt("errors.txt")).T)[0]',
        ("-least", "least"),
        "assert np.isfinite(order)",
        "assert abs(order - 2) < 0.01",
    )
    work.essay("convergence")
    return work
