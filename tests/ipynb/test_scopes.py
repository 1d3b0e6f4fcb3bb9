import pytest

from autograder.ipynb.scopes import symbol_table


@pytest.mark.parametrize(
    "cell", ["a = await b()", "async for a in b: ...", "async with b as a: ...", "async def a(): await b"]
)
def test_a_cell_may_await_at_its_top_level(cell):
    assert symbol_table(cell).lookup("a").is_assigned()
