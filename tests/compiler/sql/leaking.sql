-- Models that would store a raw value. Each is refused with the words of the `says` line above it.

-- says: would store a raw email
select upper(email) as x from @p;
select split(email, '@')[1] as domain from @p;
select split_part(email, '@', 1) as login from @p;
select regexp_replace(email, '.', '*') as x from @p;
select md5(email) as x from @p;
select hash(email) as x from @p;
select mask(email) as x from @p;
select base64(cast(email as binary)) as x from @p;
select length(email) as x from @p;
select soundex(email) as x from @p;
select email like '%@example.com' as staff from @p;
select email = 'a@example.com' as x from @p;
select email in ('a@example.com') as x from @p;
select case when email like '%.edu' then 'student' else 'other' end as x from @p;
select case email when 'a@example.com' then 1 end as x from @p;
select if(id > 0, city, email) as x from @p;
select nvl2(city, email, 'none') as x from @p;
select nullif(city, email) as x from @p;
select greatest(city, email) as x from @p;
select decode(id, 1, email, city) as x from @p;
select elt(1, email, city) as x from @p;
select format_string('%s', email) as x from @p;
select city || email as x from @p;
select trim(both email from city) as x from @p;
select overlay(city placing email from 1) as x from @p;
select map(email, 1) as x from @p;
select map('a', 1)[email] as x from @p;
select struct(id, email) as x from @p;
select (id, email) as x from @p;
select array(p.*) as x from @p p;
select to_csv(struct(*)) as x from @p;
select named_struct('a', city, 'b', email).b as x from @p;
select cast(struct(email as a, city as b) as struct<b: string, a: string>).b as x from @p;
select coalesce(named_struct('a', city), named_struct('a', email)).a as x from @p;
select s.a from (select named_struct('a', city, 'b', city) as s from @p union all select named_struct('b', email, 'a', city) from @p);
select first(email) as x from @p group by id;
select max_by(email, id) as x from @p;
select mode(email) as x from @p;
select mode() within group (order by email) as x from @p;
select listagg(email, ',') as x from @p;
select approx_top_k(email) as x from @p;
select hll_sketch_agg(email) as x from @p;
select lag(city, 1, email) over (order by id) as x from @p;
select first_value(email) over (partition by city) as x from @p;
select aggregate(array(1), email, (s, x) -> s) as x from @p;
select aggregate(array(email), '', (s, x) -> s || x) as x from @p;
select zip_with(array(1), array(email), (a, b) -> b) as x from @p;
select size(split(email, '')) as x from @p;
select stack(2, city, email) as (x) from @p;
select key from @p lateral view explode(map(email, 1)) m;
select * from @p p, lateral (select p.email as x);
select x from @p p, lateral (values (p.email)) v(x);
select * except (email) from (select *, email as contact from @p);
select o.* from @p p join @o o using (email);
select email from @p join @o using (email);
select city from @p union all select email from @o;
select id, city from @p union all (select id, tok from @safe union all select id, email from @o);
with a(city, email) as (select email, city from @p) select city from a;
with a as (select city as x from @p) select * from (with a as (select email as x from @p) select x from a);
select city as email, email as x from @p;
select * from (select email, id from @p) pivot (count(id) for id in (1));
select email, count(*) as n from @p group by rollup (email);
select e.user.email from @events e;
select user from @events;
select user.* from @events;
select to_json(user) as x from @events;
select << pseudonymize('email') >> || email as x from @p;
select case when id = 1 then << pseudonymize('email') >> else email end as x from @p;
select << pseudonymize('email') >> as x from @p union all select email from @o;
select << pseudonymize('email') >> as email, upper(email) as x from @p;
select << pseudonymize('email') >> as k, p.* from @p p;
select << decrypt(encrypt('email')) >> from @p;
select << generalize('case when email like "a%" then 1 else 0 end', [0, 1, 2]) >> as x from @p;

-- A public column that a join or a filter sets equal to a raw one.
select tok from @safe s join @p p on s.tok = p.email;
select tok from @safe s join @p p on lower(s.tok) = lower(p.email);
select tok from @safe s, @p p where p.email <=> s.tok;
select tok from @safe s left join @p p on not (s.tok <> p.email);
select tok from @safe s join @p p on (s.id, s.tok) = (p.id, p.email);
select tok from @safe s join @p p on s.tok in (p.email, p.city);
select tok from @safe s join @p p on p.email like s.tok;
select tok from @safe s join @p p on (s.tok = p.email) is true;
select tok from @safe s join @p p on case when s.tok = p.email then 1 else 0 end = 1;
select tok from @safe s semi join @p p on s.tok = p.email;
select tok from @safe where tok in (select email from @p);
select tok from @safe s where exists (select 1 from @p p where p.email = s.tok);
select tok from @safe where tok = (select max(email) from @p);
select tok from @safe s where (select count(*) from @p p where p.email = s.tok) > 0;
select tok from @safe intersect select email from @p;
select a.tok from @safe a join @safe b on a.tok = b.tok join @p p on b.tok = p.email;
select tok from (select tok, email from @safe, @p) where tok = email;
select tok from (select tok, tok = email as same from @safe, @p) where same;
select city from @p where city = email;
select s.email from (select tok as email from @safe) s join @p using (email);

-- says: would store a raw phone
select phones[0] as x from @u;
select tok from @safe join @u on size(array_intersect(phones, array(tok))) > 0;
select array_join(phones, ',') as x from @u;
select transform(phones, x -> right(x, 4)) as x from @u;
select exists(phones, x -> x like '+44%') as x from @u;
select items from @events;
select items.phone from @events;
select inline(items) from @events;
select item.* from @events lateral view explode(items) as item;

-- says: would store a raw birth_date
select year(born) as x from @t;
select floor(datediff(current_date, born) / 365.25) as age from @t;
select born < date '2000-01-01' as x from @t;
select born < opened as x from @t;
select percentile_disc(0.5) within group (order by unix_date(born)) as x from @t;
select c.day from @t t join @cal c on datediff(c.day, t.born) = 0;
select c.day from @t t join @cal c on c.day >= t.born and c.day <= t.born;
select c.day from @t t join @cal c on t.born >= c.day and t.born < c.day + 1;
select d from (select explode(sequence(date '1900-01-01', date '2030-01-01')) as d) join @t on d = born;
select min(c.day) as x from @t t join @cal c on c.day >= t.born group by t.id;
with later as (select id, day from @t join @cal on day >= born) select min(day) as x from later group by id;
with later as (select day, born from @t join @cal on day >= born) select day from later where day <= born;
select (select max(day) from @cal where day <= t.born) as x from @t t;

-- says: would store a raw date
select date_trunc('month', opened) as x from @t;
select datediff(closed, opened) as x from @t;
select closed - opened as x from @t;
select max(opened) as x from @t;
select explode(sequence(to_date(opened), to_date(closed))) as x from @t;
select c.day from @t t join @cal c on c.day between t.opened and t.closed;
select c.day, count(*) as n from @cal c left join @t t on to_date(t.opened) = c.day group by 1;

-- says: would store a raw postal_code
select left(zip, 3) as x from @t;
select c.zip3 from @t t join @cal c on left(t.zip, 3) = c.zip3;
select c.zip3 from @t t join @cal c on t.zip like c.zip3 || '%';
select c.zip3 from @t t join @cal c on startswith(t.zip, c.zip3);

-- says: would store a raw text
select left(notes, 10) as x from @t;
select regexp_replace(notes, '[0-9]', '#') as x from @t;
select length(regexp_extract(notes, '[0-9]+', 0)) as x from @t;
select coalesce(<< scrub('notes') >>, notes) as x from @t;

-- says: could be any part
select << mask('reverse(ssn)', suffix=4) >> as x from @people;
select << mask('ssn || "0000"', prefix=11) >> as x from @people;
select << mask('rpad(ssn, 40, " ")', prefix=11) >> as x from @people;
select << mask('cast(id as double)', prefix=4) >> as x from (select cast(ssn as bigint) as id from @people);
select << postal_prefix('cast(cast(zip as int) as string)') >> as x from @t;
select << generalize_date('born + 15', 'month') >> as x from @t;
select << generalize_date('make_date(day(born), month(born), 1)', 'month') >> as x from @t;
select << email_domain('"x@" || replace(email, "@", ".")') >> as x from @p;
select << scrub('base64(notes)') >> as x from @t;
with a as (select substr(zip, 2) as zip from @t) select << postal_prefix('zip') >> from a;

-- says: does not take
select << mask('notes', prefix=20) >> from @t;
select << scrub('full_name') >> from @t;
select << scrub('notes || full_name') >> as x from @t;
select << scrub_patterns('email', reason='r') >> from @p;
select << suppress_rare('zip') >> from @t;
select << noise('id', 1) >> from @people;
select << generalize('id', [0, 1, 2]) >> from @people;
select << postal_prefix('coalesce(zip, full_name)') >> as x from @t;
select << ip_prefix('email') >> from @p;
select << email_domain('notes') >> from @t;
select << age_band('opened') >> from @t;

-- says: the other date is
select << time_between('born', 'current_date') >> as x from @t;
select << time_between("date '1970-01-01'", 'opened') >> as x from @t;
select << time_between('opened', 'coalesce(closed, current_timestamp())') >> as x from @t;
select << time_between('opened', 'day') >> as x from @t, @cal;
select << time_between(generalize_date('opened', 'month'), 'opened') >> as x from @t;
select << time_between('opened', 'today') >> as x from @t, (select current_date as today);
select << time_between('opened', 'max(opened) over ()') >> as x from @t;
select << time_between('opened', 'latest') >> as x from @t, (select max(opened) as latest from @t);

-- Two forms that add up to more than either.
-- says: different masks
select << mask('ssn', prefix=5) >> as a, << mask('ssn', suffix=4) >> as b from @people;
select << mask('ssn', prefix=5) >> || << mask('ssn', suffix=4) >> as a from @people;
with a as (select id, << mask('ssn', prefix=5) >> as a from @people) select a, << mask('ssn', suffix=4) >> from a join @people using (id);
-- says: give the shift away
select << shift_date('start') >> as a, << generalize_date('start', 'month') >> as b from @visits;
select << shift_date('start') >> as a, << date_part('start', 'weekday') >> as b from @visits;
-- says: gives the subject's shift away
select << shift_date('coalesce(stop, current_timestamp())') >> as x from @visits;
select << shift_date('x') >> from (select person, lead(start, 1, timestamp '9999-12-31') over (order by start) as x from @visits);
select << shift_date('current_date', subject='person') >> as x from @visits;
-- says: together they are the day
select << generalize_date('opened', 'week') >> as a, << date_part('opened', 'weekday') >> as b from @t;
