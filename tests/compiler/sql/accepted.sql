-- Models that compile, and give on Spark the rows of the SQL as it is written. `@p` is << source('s', 'p') >>.

-- Literals, which sqlglot would rewrite.
select 'it''s' as a, "say ""hi""" as b, 'a' 'b' as c, 'tab\t\'q\'\\' as d, r'\d+\' as e, 'é中😀' as f, '' as g;
select '-- no comment' as a, '/* nor this */' as b, '${x}' as c, '{{ x }}' as d, ';' as e, '`' as f;
select 1e3 as a, 1.50 as b, .5 as c, 5. as d, 10L as e, 1Y as f, 2S as g, 1.5D as h, 1.5F as i, 1.5BD as j, 1E-2 as k;
select -2147483648 as a, - -1 as b, +1 as c, ~5 as d, 9223372036854775808 as e, 007 as f, x'1F' as g;
select date '2020-01-31' as a, timestamp '2020-01-31 10:00:00' as b, timestamp_ntz '2020-01-31 10:00:00' as c;
select day + interval 1 day as a, day - interval '1' month as b, day + interval '2 days' as c from @cal;
select day + interval 1 year 2 months as a, day + interval '1-2' year to month as b, day + interval -3 days as c from @cal;
select day + interval '1 2:03:04' day to second as a, day + 2 * interval 1 week as b, day + 1 as c from @cal;
select true as a, false as b, cast(null as int) as c, null is null as d;
select id /* one /* nested */ comment */, city -- it's the city
from @p;
select 'line one
line two' as a;

-- Operators and their precedence.
select id + 1 * 2 as a, (id + 1) * 2 as b, id / 2 as c, id div 2 as d, id % 2 as e, id - (1 - 2) as f, -id as g from @p;
select id & 1 | 2 as a, id ^ 3 as b, id | 1 + 1 as c, shiftleft(id, 2) as d, id >> 1 as e from @p;
select city || '-' || id as a, id + 1 || 2 as b from @p;
select id from @p where not id = 1 and id != 2 or id <> 3 and not (id >= 2 or id <= 1);
select id == 1 as a, id <=> null as b, id is distinct from 2 as c, id is not distinct from null as d from @p;
select id > 1 is true as a, id > 1 is not false as b, (id > 1) is unknown as c, (id > 1) is not unknown as d from @p;
select (id > 1) = (id > 2) is not null as a, true = (id > 2) not in (true) as b from @p;
select false = (id > 2) not between false and false as a from @p;
select id > 1 is distinct from id > 2 as a from @p;
select not id is null as a, not id is not null as b, not id in (1, 2) as c, ! (id = 1) as d from @p;
select id between 1 and 2 as a, id not between 1 and 2 as b, id in (1, null) as c, id not in (1, 2) as d from @p;
select city like 'o%' as a, city not like 'o%' as b, city ilike 'O%' as c, city rlike '^o' as d, city not rlike 'o' as e from @p;
select city regexp '\\w+' as a, city like 'o!%' escape '!' as b, city not ilike 'O%' as c from @p;
select city like any ('o%', 'r%') as a, city not like all ('o%', '%o') as b, city not like any ('o%', 'r%') as c from @p;
select (id, city) in ((1, 'oslo'), (2, 'x')) as a, (id, city) = (1, 'oslo') as b from @p;
select case id when 1 then 'a' when 2 then 'b' end as a, case when id > 1 then 1 else 0 end + 1 as b from @p;
select id::string as a, cast(id as decimal(5, 2)) as b, try_cast(city as int) as c, cast(id as long) as d from @p;
select cast(id as varchar(1)) as a, cast(id as real) as b, cast(id as numeric) as c, cast(id as short) as d, cast(id as byte) as e from @p;
select cast(day as timestamp) as a, cast(day as timestamp_ntz) as b, cast(day as timestamp_ltz) as c, cast(label as binary) as d from @cal;
select cast(array(id) as array<string>) as a, cast(struct(id) as struct<k: bigint>) as b, cast(map(1, id) as map<string, string>) as c from @p;
select cast(id as dec(4, 1)) as a, cast(id as integer) as b, cast(id as float) / 3 as c, cast(id as double) / 3 as d from @p;
select city collate utf8_lcase = 'OSLO' as a from @p;

-- Functions, which keep their name and the order of their arguments.
select date_trunc(unit, day) as a, date_trunc('MM', day) as b, trunc(day, 'year') as c from (select day, 'year' as unit from @cal);
select datediff(day, date '2020-01-01') as a, datediff(month, date '2020-01-01', day) as b, date_add(day, 1) as c, dateadd(day, 1, day) as d from @cal;
select timestampadd(hour, 1, day) as a, timestampdiff(day, day, date '2030-01-01') as b, months_between(day, date '2020-01-15') as c from @cal;
select extract(year from day) as a, extract(dow from day) as b, date_part('month', day) as c, date_format(day, 'yyyy-MM') as d from @cal;
select to_date('31/01/2020', 'dd/MM/yyyy') as a, unix_timestamp(day) as b, from_unixtime(0) as c, next_day(day, 'Mon') as d from @cal;
select substring(city from 2 for 2) as a, substr(city, -2) as b, substring(city, 0, 2) as c, left(city, 1) as d, right(city, 2) as e from @p;
select trim(both 'o' from city) as a, trim(leading 'o' from city) as b, trim(trailing from city) as c, trim('o' from city) as d from @p;
select trim('o', city) as a, ltrim('o', city) as b, btrim(city, 'o') as c, trim(city) as d from @p;
select position('o' in city) as a, position('o', city, 2) as b, locate('o', city) as c, instr(city, 'o') as d from @p;
select overlay(city placing '_' from 2) as a, overlay(city placing '_' from 2 for 2) as b, overlay(city, '_', 1) as c from @p;
select concat(city, null) as a, concat_ws('-', city, null, id) as b, split(city, 'l')[0] as c, regexp_extract(city, '(o)(.)', 2) as d from @p;
select log(2, 8) as a, log(10) as b, round(2.5) as c, ceil(1.25, 1) as d, floor(-1.5) as e, mod(-7, 3) as f, pow(2, 3) as g;
select if(id > 1, 'a', 'b') as a, nvl(city, '?') as b, nvl2(city, 1, 0) as c, nullif(id, 1) as d, decode(id, 1, 'one', 'more') as e from @p;
select array(1, 2)[0] as a, element_at(array(1, 2), 1) as b, map('k', id)['k'] as c, named_struct('k', id).k as d from @p;
select struct(id, city as town, id + 1) as a, to_json(struct(id, city)) as b, struct(cast(id as string)) as c from @p;
select from_json('{"a": 1}', 'a int').a as a, get_json_object('{"a": 1}', '$.a') as b, from_json('[1]', 'array<int>')[0] as c;
select char(65) as a, chr(66) as b, string(id) as c, date('2020-01-01') as d, like(city, 'o%') as e, isnull(id) as f from @p;
select mask(city, lowerChar => 'q') as a from @p;
select current_date > day as a, current_timestamp > day as b, current_date() > day as c from @cal;
select first(id) as a, any_value(id, true) as b, max_by(city, id) as c, count(distinct id, city) as d, count(1) as e from @p where id = 1;
select percentile_cont(0.5) within group (order by amt desc) as a, percentile(amt, 0.5) as b, median(amt) as c from @o;
select listagg(city, ',') within group (order by city desc) as a, sum(id) filter (where id > 1) as b, sum(distinct id) as c from @p;
select any(id > 1) as a, some(id > 1) as b, every(id > 1) as c, count(all id) as d from @p;
select transform(array(1, 2), (x, i) -> x * id + i) as a, filter(array(1, 2), X -> x > 1) as b, exists(array(1), x -> x = id) as c from @p;
select aggregate(array(1, 2), 0, (s, x) -> s + x, s -> s * id) as a, zip_with(array(1), array(2), (x, y) -> x + y) as b from @p;
select transform(array(array(1)), x -> transform(x, x -> x + 1)) as a, array_sort(array(1, 2), (l, r) -> r - l) as b;
select transform(array(1), email -> email + 1) as a, transform(array(named_struct('k', 1)), s -> s.k) as b from @p;
select map_filter(map('a', id), (k, v) -> v > 1) as a, transform_values(map('a', id), (k, v) -> k || v) as b from @p;

-- Names.
select ID, p.City, `id` as `an id`, id as `a``b`, id as Mixed, id as `größe`, id as 1st from @p p;
select id as date, id as timestamp, id as year, id as value, id as key, id as end, id as user, id as order, id as interval from @p;
select date, year, first, last, comment, values, left from (select id date, id year, id first, id last, id comment, id `values`, id `left` from @p);
select id + 1 as a, a * 2 as b, b + a as c from @p;
select id + 1 as id, id as old from @p;
select p.* except (email), o.amt from @p p join @o o on o.id = p.id;
select * except (email, addr, phones, kv) from @u;
select s.* from (select struct(id, city) as s from @p);
select a, c from @p as t(a, b, c);
with named(a, b) as (select id, email from @p) select 'x' as email, email as copied from named;
with named(a, b) as (select id, amt from @o) select b as id, count(*) as n from named group by id;
select 'x' as email, upper(email) as copied from @p as t(a, b, c);
select s.email from (select (city, email) as s from @p as t(id, city, email));
select to_json(arrays_zip(k, v, array(1))) as j, to_json(struct(*)) as s from (select array(id), array(city) from @p) t(k, v);
select y from @p, lateral (select 'x' as email, upper(email) as y);
select id % 2 as id, count(*) as n from @p group by 1 having id > 0;
select id as city, city as id from @p order by id || 'x' desc, city limit 1;
select n, user.plan, items.sku, items[0].sku as first_sku from @events where size(items) > 0;
select e.user.plan from @events e;

-- Joins.
select p.id, amt from @p p inner join @o o on p.email = o.email;
select p.id, amt from @p p left outer join @o o on p.id = o.id and amt > 10;
select o.id, city from @p p right join @o o on p.id = o.id;
select * except (email) from @p full join @safe using (id);
select id, p.id as l, s.id as r from @p p full outer join @safe s using (id);
select * from (select id, city from @p) natural join @safe;
select * from (select city, id from @p) a right join @safe b using (id) left join (select id, amt from @o) c using (id);
select a.*, b.* except (id) from (select city, id from @p) a join @safe b using (id);
select b.* from (select city, id from @p) a left join @safe b using (id);
select p.id, tok from @p p cross join @safe s;
select p.id, tok from @p p, @safe s where p.id = s.id;
select p.id, tok, amt from @p p, @safe s right join @o o on o.id = s.id;
select p.id, tok from @p p join @safe s;
select id from @p p left semi join @o o on p.email = o.email;
select * from @safe anti join @o using (id);
select p.id, amt from @p p left join (@o o join @safe s on s.id = o.id) on o.id = p.id;
select j.city, j.amt from (@p p join @o o on o.id = p.id) j;
select p.id, n from @p p, lateral (select count(*) as n from @o o where o.email = p.email);
select p.id, x.amt from @p p left join lateral (select amt from @o o where o.id = p.id) x on true;
select /*+ broadcast(o), repartition(2) */ p.id, amt from @p p join @o o on p.id = o.id;
select /*+ repartition(2, city) */ id, city from @p;

-- Groups, windows and order.
select city, count(*) as n, count(email) as known, count(distinct email) as people from @p group by 1 having n > 0;
select upper(city) as c, count(*) as n from @p group by c order by n desc, c limit 2;
select upper(city) as city, count(*) as n from @p group by city having city <> 'oslo';
select upper(city) as city, count(*) as n from @p group by upper(city) having city <> 'OSLO';
select id, sum(amt) as amt from @o group by id having amt > 10 and sum(amt) < 100 order by amt;
select city, id % 2 as odd, count(*) as n from @p group by all;
select city, id, grouping(city) as g, grouping_id() as gid, count(*) as n from @p group by rollup (city, id);
select city, id, count(*) as n from @p group by cube (city, id);
select city, id, count(*) as n from @p group by city, id with rollup;
select city, id, count(*) as n from @p group by grouping sets ((city, id), (city), id, ());
select city, id, count(*) as n from @p group by city, id grouping sets ((city), (id));
select city, id, count(*) as n from @p group by rollup (id), city;
select city, id, count(*) as n from @p group by rollup (2), 1;
select count(*) as n from @p group by email having count(*) > 0;
select 1 as one from @p having count(*) > 1;
select distinct city from @p order by p.city desc nulls first limit 2;
select city from @p order by city nulls last, id desc limit 2 offset 1;
select city, id from @p order by all desc limit 2;
select -id as id from @p p order by p.id limit 1;
select -id as id from @p order by id limit 1;
select id from @p order by email desc, id limit all;
select id from @p distribute by id sort by city;
select id from @p cluster by id;
select all id from @p;
select id, row_number() over (partition by email order by id) as a, rank() over (order by email desc) as b from @p;
select id, sum(id) over (order by id rows between 1 preceding and current row) as a, sum(id) over (order by id range 2 preceding) as b from @p;
select id, last(city, true) over w as a, first_value(city) ignore nulls over w as b, lag(id, 1, 0) over w as c from @p window w as (order by id);
select day, count(*) over (order by day range between interval 30 days preceding and unbounded following) as n from @cal;
select city, sum(sum(id)) over (order by city) as running from @p group by city;
select id, city from @p qualify row_number() over (partition by city order by id desc) = 1;
select id, row_number() over (order by id desc) as place from @p qualify place < 3;

-- Set operations, CTEs and subqueries.
select id from @p union select id from @o union all select 1;
select id from @p union all select id from @o intersect select 1;
select id from @p except select 1 union select 1 except all select 2;
select id from @p minus select 1;
(select id from @p order by id limit 1) union all (select id from @o order by id desc limit 1) order by id limit 5;
select id from @p union all select id from @o order by id desc limit 2;
select * from ((select id from @p) union distinct (select id from @o)) x;
with a as (select id from @p), b as (select id + 1 as id from a) select * from b join a using (id);
with a as (select 1 as x) select * from (with a as (select x + 1 as x from a) select x as y from a), a;
with a as (select id from @p) select id from a union all select id from a;
with unused as (select email from @p) select 1 as one;
with recursive r(n) as (select 1 union all select n + 1 from r where n < 3) select n from r;
select id, (select max(amt) from @o o where o.email = p.email) as most from @p p;
select id, (with every as (select * from @o) select sum(amt) from every where every.id = p.id) as total from @p p;
select id from @p p where exists (select 1 from @o o where o.email = p.email) and not exists (select * from @safe s where s.id = p.id + 9);
select id from @p where (id, email) in (select id, email from @o) or id not in (select id from @safe);
select id, exists (select 1 from @o o where o.email = p.email) as buyer from @p p;
select id from @p where id in ((select max(id) from @o), 1) or id > (select avg(id) from @o);
select * from values (1, 'a'), (2, null) as v(n, letter);
select * from (values (1, 'a'), (2, 'b')) v(n, letter) where n > 1;
select col1 from values 1, 2;
values (1, 'a'), (2, 'b');
select id from range(3);
select id from @p tablesample (100 percent);
select p.id from @p tablesample (2 rows) p;

-- Generators and pivots.
select id, explode(array(1, 2)) as n from @p;
select posexplode(split(city, 'l')) as (i, part) from @p;
select explode(map('a', id)) from @p;
select inline(array(struct(id, city))) from @p;
select stack(2, 'a', id, 'b', id + 1) as (k, v) from @p;
select n, item.sku from @events lateral view explode(items) as item;
select n, i, x.item.sku from @events lateral view outer posexplode(items) x as i, item;
select id, a from @p lateral view json_tuple('{"a": 1}', 'a') j as a;
select id, n from @p, lateral explode(array(1, 2)) as x(n);
select * from explode(sequence(1, 3)) as x(n);
select id, size(phones) as phones from @u;
select * from (select id, city from @p) pivot (count(*) for city in ('oslo', 'rome' as r));
select * from (select id, city from @p) pivot (sum(id) as s, max(id) as m for city in ('oslo', 'rome'));
select * from (select id, amt, amt * 2 as twice from @o) unpivot (v for k in (amt, twice as double));

-- What says nothing of a raw value.
select id, email is null as a, isnotnull(email) as b, case when email is not null then 1 else 0 end as c from @p;
select id, length(notes) as a, opened < closed as b, case when closed >= opened then 'done' end as c from @t;
select count(case when email like '%@%' then 1 end) as a, count_if(email like '%x') as b, sum(id) filter (where email > 'a') as c from @p;
select id, dense_rank() over (order by born) as a, ntile(2) over (order by opened) as b, lag(id) over (order by opened) as c from @t;
select max_by(id, opened) as latest from @t where born < date '2030-01-01' and zip like '1%';
select t.id, c.label from @t t join @cal c on c.day <= t.opened;
select min(c.day) as first from @t t join @cal c on c.zip3 = t.id + 99 and c.day >= t.born;
select c.day from @cal c where c.day not in (select born from @t where born is not null);

-- Macros wherever an expression can stand.
select << pseudonymize('email') >>, count(*) as n from @p group by email;
select << pseudonymize('email') >> as k, count(*) as n from @p group by 1;
select << pseudonymize('email') >> as k, count(*) as n from @p group by << pseudonymize('email') >>;
select distinct << pseudonymize('lower(trim(email))') >> as k from @p order by k;
select left(<< pseudonymize('email') >>, 8) || '-' || city as k from @p where << pseudonymize('email') >> is not null;
select p.id, amt from @p p join @o o on << pseudonymize('p.email') >> = << pseudonymize('o.email') >>;
select << pseudonymize('coalesce(p.email, o.email)') >> as k from @p p full join @o o on p.id = o.id;
select << pseudonymize('email') >> from (select email from @p union select email from @o);
select id, << mask('phone', suffix=4) >> from @u lateral view explode(phones) as phone;
select id, transform(phones, x -> << mask('x', suffix=2) >>) as phones from @u;
select << generalize_date('opened', 'month') >> as month, count(*) as n from @t group by all;
select << generalize_date('opened', 'month') >> as month, count(*) as n from @t group by month order by month;
select year(<< generalize_date('to_date(opened)', 'year') >>) as y, << generalize_date('greatest(opened, closed)', 'year') >> as z from @t;
select << time_between('lag(opened) over (order by opened)', 'opened') >> as gap from @t;
select << time_between('opened', 'closed') >> as a from (select opened, closed from @t union all select opened, cast(null as timestamp) from @t);
select avg(<< time_between('opened', 'closed') >>) as a, << time_between('min(opened)', 'max(closed)') >> as b from @t;
select << postal_prefix('coalesce(nullif(trim(zip), ""), zip2)') >> as a from @t;
select << postal_prefix('case when id = 1 then zip else upper(zip2) end') >> as a from @t;
select << redact('addr') >>, << redact('kv') >>, << redact('u.email') >> from @u u;

-- A macro that runs as a join adds and loses no row.
select << tokenize('email') >>, sum(amt) as amt from @o where id < 9 group by email;
select id, << tokenize('mail') >> from @p lateral view outer explode(array(email)) as mail where << tokenize('email') >> <> '';
select p.id, amt from @p p left join @o o on << tokenize('p.email') >> = << tokenize('o.email') >>;
