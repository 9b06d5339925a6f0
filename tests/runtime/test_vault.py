from tests.shop import FROM_PEOPLE


def test_unique_fakes_hold_across_tables_and_runs_until_the_provider_runs_out(shop):
    fake = "<< fake('card', 'random_int', unique=true, min=100, max=999) >>"
    shop.model("all_cards", f"select id, {fake} {FROM_PEOPLE}")
    shop.model("even_cards", f"select id, {fake} {FROM_PEOPLE} where id % 2 = 0")
    shop.land("a", *range(400))
    shop("run")
    first = shop.rows("all_cards")
    assert len({card for _, card in first}) == 400
    assert shop.rows("even_cards") == [row for row in first if row[0] % 2 == 0]

    shop.land("b", *range(400, 900))
    shop("run", "-s", "all_cards")
    second = shop.rows("all_cards")
    assert set(first) < set(second)
    assert sorted(int(card) for _, card in second) == list(range(100, 1000))

    shop.land("c", 900)
    assert "ran out of unique values of `random_int`" in shop("run", "-s", "all_cards", status=1)
