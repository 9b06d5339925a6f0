-- Models that are refused for another reason than a leak, with the words of the `says` line above each.

-- says: reaches outside the row
select reflect('java.lang.System', 'getenv', 'HOME') as x;
select java_method('java.util.UUID', 'randomUUID') as x;
select input_file_name() as x from @p;
select current_user() as x;
select id from @p where assert_true(id > 0, email) is null;
select aes_encrypt(city, '0123456789abcdef') as x from @p;
select identifier('ci' || 'ty') from @p;

-- says: only through << ref() >> and << source() >>
select id from p;
select id from warehouse.p;
select id from delta.`/warehouse/p`;
select id from @p where id in (select id from other);
with a as (select id from a) select id from a;
select * from (with a as (select 1 as x) select x from a) b, a;

-- says: did you mean `email`?
select emial from @p;
select * except (emial) from @p;
select p.emial from @p p;
select << pseudonymize('emial') >> from @p;
select id from @p join @o using (emial);
select user.emial from @events;

-- says: is ambiguous
select id from @p join @o on true;
select x from (select id as x, city as x from @p);
-- says: two columns are called
select p.id, o.ID from @p p join @o o on true;
-- says: two CTEs are called
with a as (select 1), A as (select 2) select * from a;
-- says: 2 columns on its left and 1 on its right
select id, city from @p union all select id from @o;
-- says: names 2 columns of 3
select a from @p as t(a, b);

-- says: did you mean `coalesce`?
select coalese(city, '') as x from @p;
-- says: it is a macro
select pseudonymize(email) from @p;
select redact(email) from @p;
-- says: did you mean `pseudonymize`?
select << pseudonimize('email') >> from @p;
-- says: a column's name goes in quotes
select << pseudonymize(email) >> from @p;
-- says: inside quotes
select '<< pseudonymize("email") >>' as x from @p;
-- says: are reserved
select id as _deidsql_subject from @p;
select _deidsql_subject from @p;
-- says: there is no function
select _deidsql_macro_0() as x from @p;
select _deidsql_udf_pseudonymize_0(email) as x from @p;

-- says: Jinja is written with other brackets
select id from {{ ref('p') }};
select id from @p {% if true %} limit 1 {% endif %};
-- says: write shiftleft
select id << 2 as x from @p;
select 1 << id as x from @p;
-- says: is never closed
select 'open as x from @p;
select id /* open from @p;
-- says: not valid Spark SQL
select id from @p where;
select (id from @p;
select id frm @p;
select ? as x;
-- says: goes in backticks
select id, grant from @p;
-- says: one SELECT
insert into x select id from @p;
create table x as select id from @p;
drop table x;
set spark.sql.ansi.enabled = false;
select 1; select 2;
<# nothing #>;

-- SQL of other databases, which sqlglot reads and would have turned into something else.
-- says: cannot follow
select distinct on (city) id from @p;
select * replace (1 as email) from @p;
select id from @p union by name select id from @o;
select id from @p fetch first 1 rows only;
select id into other from @p;
select id from @p for update;
select id from @p where id = any (select id from @o);
select count(*) over (order by id rows unbounded preceding exclude ties) as x from @p;
select id from @p version as of 1;
select id from @p where city similar to 'o%';
-- says: cannot have a collation
select cast(city as string collate utf8_lcase) as x from @p;
-- says: whose sign
select -1::string as x;
-- says: date_trunc
select count(*) as n from @cal group by window(day, '1 day');
select count(*) as n from @cal group by label, session_window(day, '1 day');
-- says: variant_get
select parse_json(city):a.b as x from @p;
select city:a from @p;
-- says: move that CTE
select (with mine as (select amt from @o o where o.id = p.id) select sum(amt) from mine) as x from @p p;

-- says: cannot be right
select id from @p where << pseudonymize('email') >> = email;
select id from @p where << pseudonymize('email') >> in (select email from @o);
select p.id from @p p join @o o on << pseudonymize('p.email') >> = << pseudonymize('o.email', length=24) >>;
select p.id from @p p join @o o on << pseudonymize('p.email') >> = << tokenize('o.email') >>;
select id from @people where << pseudonymize('email') >> <> << pseudonymize('phone') >>;
select visit from @visits v join @people p on << pseudonymize('v.person', keep_type=true) >> = p.id;
select visit from @visits where start > (select max(<< shift_date('start') >>) from @visits);
select datediff(<< shift_date('stop') >>, start) > 0 as x from @visits;
select id from (select id, << pseudonymize('email') >> from @p) a join (select email from @o) b using (email);
select << pseudonymize('email') >> from @p except select email from @o;
select p.id from @p p join @o o on << fake('p.email', 'email') >> = << fake('o.email', 'email') >>;
select p.id from @p p join @o o on << encrypt('p.email') >> = << encrypt('o.email') >>;
select id from @p where << pseudonymize('email') >> = 'ann@example.com';

-- A macro's arguments.
-- says: must be a whole number from 24 to 64
select << pseudonymize('email', length=8) >> from @p;
select << pseudonymize('email', length='32') >> from @p;
-- says: did you mean `length`?
select << pseudonymize('email', lenght=32) >> from @p;
-- says: it is called as
select << generalize_date('opened') >> from @t;
select << reveal('email') >> from @p;
select << scrub_patterns('notes') >> from @t;
-- says: must be
select << pseudonymize('') >> as x from @p;
select << pseudonymize(1) >> as x from @p;
select << pseudonymize('email', kind='mail') >> from @p;
select << reveal('email', reason=' ') >> from @p;
select << mask('email', char='**') >> from @p;
select << mask('email', suffix=-1) >> from @p;
select << generalize('age', [0, 20, 10]) >> from @people;
select << generalize('age', [5]) >> from @people;
select << generalize_date('opened', 'day') >> from @t;
select << date_part('opened', 'minute') >> from @t;
select << time_between('opened', 'closed', unit='second') >> as x from @t;
select << age_band('born', width=0) >> from @t;
select << postal_prefix('zip', length=5) >> from @t;
select << suppress_rare('gender', min_count=0) >> from @people;
select << shift_date('start', max_days=0) >> from @visits;
select << noise('income', 0) >> from @people;
select id from @p where << sample('email', 10) >>;
select << scrub('notes', replacement=1) >> from @t;
-- says: never the secret
select << hash('email', key='hunter2') >> from @p;
select << encrypt('email', key='AAECAwQFBgcICQoLDA0ODw==') >> from @p;
-- says: 2 buckets, but there are 1 labels
select << generalize('age', [0, 18, 120], labels=['all']) >> from @people;
-- says: mixes the classes
select << pseudonymize('coalesce(email, phone)') >> as x from @people;
-- says: takes
select << pseudonymize('email', keep_type=true) >> from @p;
select << generalize_date('city', 'month') >> from @p;
select << date_part('born', 'hour') >> from @t;
select << generalize('gender', [0, 1]) >> from @people;
select << noise('gender', 1) >> from @people;
select << mask('phones') >> from @u;
select << encrypt_format('born') >> from @t;
select << fake('born', 'name') >> from @t;
select << encrypt('email', key='env:K', deterministic=true) >> from @p;
-- says: Faker has no provider `nmae` for en_US; did you mean `name`?
select << fake('full_name', 'nmae') >> from @t;
-- says: Faker has no locale
select << fake('full_name', 'name', locale='xx_XX') >> from @t;
-- says: has no argument `mni`
select << fake('id', 'random_int', mni=1) >> from @people;
-- says: did you mean `PERSON`?
select << scrub('notes', entities=['PERSONS']) >> from @t;
-- says: no subject column is in reach
select << shift_date('opened') >> from @t;
select << shift_date('start') >> from (select distinct start from @visits);
select << shift_date('max(start)') >> as x from @visits;
-- says: reverses only `encrypt`
select << pseudonymize(decrypt(pseudonymize('email'))) >> from @p;
-- says: encrypted under another key
select << pseudonymize(decrypt(encrypt('email', key='env:K'))) >> from @p;
-- says: inside a lambda
select transform(phones, x -> << pseudonymize('x') >>) as x from @u;
-- says: runs as a join
select << tokenize('max(email)') >> as x from @p;
select << tokenize('email') >>, count(*) as n from @p group by rollup (email);
-- says: did you mean `email`?
select << protect_all(source('s', 'p'), except=['emial']) >> from @p;
-- says: did you mean `s.people`?
select id from << source('s', 'peeple') >>;
-- says: there is no model `nope`
select id from @@nope;
-- says: did you mean `materialized`?
<< config(materialised='table') >> select 1 as x;
-- says: there is no var `since`
select << var('since') >> as x;
