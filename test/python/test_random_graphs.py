import random_graphs

GRAPHS_PER_TEST = 10


def pytest_generate_tests(metafunc):
    if "first_seed" in metafunc.fixturenames:
        count = 10_000 if metafunc.config.getoption("--all") else 200
        metafunc.parametrize("first_seed", range(0, count, GRAPHS_PER_TEST))


def test_random_graphs_keep_the_contract(first_seed, monkeypatch):
    if first_seed % (4 * GRAPHS_PER_TEST) == 0:
        monkeypatch.setenv("OPMATH_CPU", "haswell")
    random_graphs.check(range(first_seed, first_seed + GRAPHS_PER_TEST))


def test_shrinking_leaves_the_step_that_fails():
    graph = random_graphs.generate(3)
    culprit = graph.steps[0].code
    shrunk = random_graphs.shrink(graph, lambda g: any(s.code == culprit for s in g.steps))
    assert len(graph.steps) > 1
    assert [step.code for step in shrunk.steps] == [culprit]
