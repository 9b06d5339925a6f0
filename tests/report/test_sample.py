import pytest

from deidsql.report.sample import draw
from deidsql.runtime.workspace import open_workspace
from tests.report.reports import plan_of

ROWS = 2000
SOURCE = """
    sources:
      - name: landing
        tables:
          - name: pay
            path: pay.csv
            columns: [{name: amount, class: sensitive, data_type: int}, {name: job, class: quasi}]
"""


@pytest.fixture
def sample_of(spark, tmp_path):
    def sample(columns):
        rows = "".join(f"{number},job{number % 50}\n" for number in range(ROWS))
        sql = f"select << generalize('amount', [0, 1000, 2000]) >>, {columns} from << source('landing', 'pay') >>"
        files = {"models/sources.yml": SOURCE, "pay.csv": f"amount,job\n{rows}", "models/pay.sql": sql}
        plan = plan_of(tmp_path, files)
        with open_workspace(plan, spark=spark) as workspace, workspace.inputs() as inputs:
            return draw(inputs, plan.models["pay"], 200, ROWS)

    return sample


def test_a_sample_is_bounded_and_comes_from_the_whole_table(sample_of):
    sample = sample_of("job")
    amounts = sample.columns["amount"].before.cells
    assert sample.random
    assert 150 < sample.rows <= 200
    assert amounts.min() < 200 < 1500 < amounts.max()


def test_sampling_does_not_make_common_values_rare(sample_of):
    jobs = sample_of("<< suppress_rare('job', min_count=20) >>").columns["job"]
    assert jobs.after.cells.nunique() == jobs.before.cells.nunique() > 40
