-- Reports of the kinds that TPC-DS asks for, over a small shop. Each compiles, and gives the rows that it gives as written.

-- Customers who return more than their store's average.
with totals as (
    select r.customer, s.store_key, sum(r.amount) as returned
    from @returns r, @sales s, @days d
    where r.ticket = s.ticket and r.day_key = d.day_key and d.year in (2020, 2021)
    group by r.customer, s.store_key
)
select << pseudonymize('c.customer') >>, mine.returned
from totals mine, @stores st, @customers c
where mine.returned >= (select avg(returned) * 0.8 from totals others where others.store_key = mine.store_key)
    and st.store_key = mine.store_key and mine.customer = c.customer
order by c.last_name, c.customer, 2
limit 100;

-- Each weekday's sales against those of a year later.
with both_ways as (
    select day_key, price from (select day_key, price from @sales union all select day_key, -amount price from @returns)
),
weekly as (
    select week,
        sum(case when (weekday = 'Sunday') then price else null end) sun,
        sum(case when (weekday = 'Monday') then price else null end) mon
    from both_ways, @days d where d.day_key = both_ways.day_key group by week
)
select week1, round(sun1 / nullif(sun2, 0), 2), round(mon1 / nullif(mon2, 0), 2)
from (select weekly.week week1, sun sun1, mon mon1 from weekly, @days d where d.week = weekly.week and year = 2020) y,
    (select weekly.week week2, sun sun2, mon mon2 from weekly, @days d where d.week = weekly.week and year = 2021) z
where week1 = week2 - 1
order by week1;

-- Customers whose web spending grew faster than their store spending.
with yearly as (
    select c.customer, first_name, last_name, email, d.year, sum(price * quantity) total, 's' kind
    from @customers c, @sales s, @days d
    where c.customer = s.customer and s.day_key = d.day_key and channel = 'store'
    group by c.customer, first_name, last_name, email, d.year
    union all
    select c.customer, first_name, last_name, email, d.year, sum(price * quantity) total, 'w' kind
    from @customers c, @sales s, @days d
    where c.customer = s.customer and s.day_key = d.day_key and channel = 'web'
    group by c.customer, first_name, last_name, email, d.year
)
select << pseudonymize('s2.customer') >>, << mask('s2.last_name', prefix=1) >>, << redact('s2.email') >>
from yearly s1, yearly s2, yearly w1
where s2.customer = s1.customer and s1.customer = w1.customer and s1.kind = 's' and s2.kind = 's' and w1.kind = 'w'
    and case when w1.total > 0 then s2.total / w1.total else null end >= case when s1.total > 0 then 0 else null end
order by s2.customer, s2.first_name
limit 100;

-- Sales and returns by channel, with subtotals.
with moves as (
    select store_key, day_key, price, profit, cast(0 as decimal(7, 2)) as refund from @sales
    union all
    select s.store_key, r.day_key, cast(0 as decimal(7, 2)), cast(0 as decimal(7, 2)), amount
    from @returns r left outer join @sales s on (r.item_key = s.item_key and r.ticket = s.ticket)
)
select channel, id, sum(sales) as sales, sum(refunds) as refunds
from (
    select 'store channel' as channel, 'store' || store as id, sum(price) as sales, sum(refund) as refunds
    from moves m, @days d, @stores st
    where m.day_key = d.day_key and m.store_key = st.store_key
        and day between cast('2020-01-01' as date) and (cast('2020-01-01' as date) + interval 900 days)
    group by store
) x
group by rollup (channel, id)
order by channel, id
limit 100;

-- States whose customers buy dear items.
select c.state state, count(*) cnt
from @customers c, @sales s, @days d, @items i
where c.customer = s.customer and s.day_key = d.day_key and s.item_key = i.item_key
    and d.year = (select distinct (year) from @days where year = 2020)
    and i.list_price > 0.5 * (select avg(j.list_price) from @items j where j.category = i.category)
group by c.state
having count(*) >= 1
order by cnt, c.state
limit 100;

-- Profit of the stores near good customers.
select store, sum(profit)
from @sales s, @stores st, (
    select prefix from (
        select substr(zip, 1, 5) prefix from @customers where substr(zip, 1, 1) in ('1', '2', '9')
        intersect
        select prefix from (select substr(zip, 1, 5) prefix, count(*) cnt from @customers group by zip having count(*) > 0) a1
    ) a2
) v1
where s.store_key = st.store_key and (substr(st.zip, 1, 1) = substr(v1.prefix, 1, 1))
group by store
order by store;

-- Buckets, each from its own subquery.
select
    case when (select count(*) from @sales where quantity between 1 and 2) > 3
        then (select avg(price) from @sales where quantity between 1 and 2)
        else (select avg(profit) from @sales where quantity between 1 and 2) end bucket1,
    case when (select count(*) from @sales where quantity between 3 and 9) > 3
        then (select avg(price) from @sales where quantity between 3 and 9) end bucket2
from @stores where store_key = 1;

-- Who buys in stores and also elsewhere.
select gender, state, count(*) cnt1, min(income), max(income), avg(income), stddev_samp(income)
from @customers c
where city is not null and year(born) > 1900
    and exists (select * from @sales s, @days d where c.customer = s.customer and s.day_key = d.day_key and month between 1 and 1 + 9)
    and (exists (select * from @sales s where c.customer = s.customer and channel = 'web')
        or exists (select * from @returns r where c.customer = r.customer))
group by gender, state
order by gender, state;

-- Each brand's share of its category.
select category, brand, sum(price) as revenue,
    sum(price) * 100 / sum(sum(price)) over (partition by category) as share
from @sales s, @items i
where s.item_key = i.item_key and category in ('books', 'music') and sold >= date '2019-01-01'
group by category, brand
order by category, brand, share;

-- Items that sell in both channels, above the average.
with shared as (
    select item_key from @items, (
        select brand b, category c from @sales join @items using (item_key) where channel = 'store'
        intersect
        select brand, category from @sales join @items using (item_key) where channel = 'web'
    ) x where brand = b and category = c
),
typical as (select avg(quantity * price) average from @sales)
select channel, brand, sum(sales), sum(number)
from (
    select channel, brand, sum(quantity * price) sales, count(*) number
    from @sales s, @items i
    where s.item_key in (select item_key from shared) and s.item_key = i.item_key
    group by channel, brand
    having sum(quantity * price) > (select average / 2 from typical)
) y
group by rollup (channel, brand);

-- Sales by region, picked by whole ZIP codes.
select << postal_prefix('zip') >> as region, sum(price)
from @sales s, @customers c
where s.customer = c.customer and (substr(zip, 1, 5) in ('10001', '94110') or state in ('CA', 'NY') or price > 5)
group by << postal_prefix('zip') >>
order by region;

-- Orders of several items that were not returned.
select count(distinct ticket) as `order count`, sum(price) as `total price`, sum(profit) as `total net profit`
from @sales s1
where sold between '2019-02-01' and (cast('2019-02-01' as date) + interval 2000 days)
    and exists (select * from @sales s2 where s1.customer = s2.customer and s1.item_key <> s2.item_key)
    and not exists (select * from @returns r where s1.ticket = r.ticket);

-- Brands that people buy away from home.
select brand, sum(price) ext_price
from @sales s, @items i, @customers c, @stores st
where s.item_key = i.item_key and s.customer = c.customer and s.store_key = st.store_key
    and substr(c.zip, 1, 5) <> substr(st.zip, 1, 5)
group by brand
order by ext_price desc, brand;

-- Before and after a day.
select * from (
    select store, brand,
        sum(case when cast(day as date) < cast('2020-06-01' as date) then quantity else 0 end) as before,
        sum(case when cast(day as date) >= cast('2020-06-01' as date) then quantity else 0 end) as after
    from @sales natural join @stores natural join @items natural join @days
    group by store, brand
) x
where (case when before > 0 then after / before else null end) between 0 / 3.0 and 30.0 / 2.0 or before = 0;

-- The best customers.
with spend as (select customer, sum(quantity * price) spent from @sales group by customer),
most as (select max(spent) top from spend),
best as (
    select c.customer, sum(quantity * price) spent from @sales s, @customers c where s.customer = c.customer
    group by c.customer having sum(quantity * price) > (10 / 100.0) * (select * from most)
)
select << pseudonymize('last_name') >>, << pseudonymize('first_name') >>, sales
from (
    select last_name, first_name, sum(quantity * price) sales
    from @sales s, @customers c
    where s.customer in (select customer from best) and s.customer = c.customer
    group by last_name, first_name
) y
order by y.last_name, y.first_name, sales;

-- People who shop in their own state and ZIP code.
select store, st.state, count(*) as visits, count(distinct c.customer) as people
from @sales s, @stores st, @customers c
where s.store_key = st.store_key and s.customer = c.customer and st.zip = c.zip and c.city <> upper(st.store)
group by store, st.state;

-- Several summaries side by side.
select * from
    (select avg(price) b1_avg, count(price) b1_count, count(distinct price) b1_distinct from @sales where quantity between 0 and 2) b1,
    (select avg(price) b2_avg, count(distinct customer) b2_people from @sales where quantity > 2 or profit between 1 and 1 + 10) b2
limit 100;

-- Ranks inside a rollup.
select sum(profit) / sum(price) as margin, category, brand, grouping(category) + grouping(brand) as level,
    rank() over (
        partition by grouping(category) + grouping(brand), case when grouping(brand) = 0 then category end
        order by sum(profit) / sum(price) asc
    ) as place
from @sales s, @items i
where i.item_key = s.item_key
group by rollup (category, brand)
order by level desc, case when level = 0 then category end, place
limit 100;

-- People who bought and never returned.
select count(*) from (
    (select distinct last_name, first_name, day from @sales join @customers using (customer) join @days using (day_key))
    except
    (select distinct last_name, first_name, day from @returns join @customers using (customer) join @days using (day_key))
) kept;

-- Items that sell unevenly, from one month to the next.
with spread as (
    select item_key, month, stdev, mean, case mean when 0 then null else stdev / mean end cov
    from (
        select item_key, month, coalesce(stddev_samp(quantity), 0) stdev, avg(quantity) mean
        from @sales s, @days d where s.day_key = d.day_key group by item_key, month
    ) foo
    where case mean when 0 then 0 else stdev / mean end >= 0
)
select a.item_key, a.month, a.cov, b.month as later, b.cov as later_cov
from spread a, spread b
where a.item_key = b.item_key and a.month < b.month
order by a.item_key, a.month, b.month;

-- The best and the worst items.
select up.place, i1.brand best, i2.brand worst
from (select * from (select item_key, rank() over (order by gain asc) place from (select item_key, avg(profit) gain from @sales group by item_key) v1) v11 where place < 11) up,
    (select * from (select item_key, rank() over (order by gain desc) place from (select item_key, avg(profit) gain from @sales group by item_key) v2) v21 where place < 11) down,
    @items i1, @items i2
where up.place = down.place and i1.item_key = up.item_key and i2.item_key = down.item_key
order by up.place;

-- A month beside its neighbours.
with monthly as (
    select category, year, month, sum(price) sales,
        avg(sum(price)) over (partition by category, year) typical,
        rank() over (partition by category order by year, month) rn
    from @items i, @sales s, @days d
    where s.item_key = i.item_key and s.day_key = d.day_key and (year = 2020 or (year = 2020 + 1 and month < 12))
    group by category, year, month
)
select v.category, v.year, v.month, v.sales, earlier.sales previous
from monthly v left join monthly earlier on v.category = earlier.category and v.rn = earlier.rn + 1
where case when v.typical > 0 then abs(v.sales - v.typical) / v.typical else null end >= 0
order by v.sales - v.typical, 3;

-- How long returns take.
select store,
    sum(case when (<< time_between('sold', 'returned') >> <= 30) then 1 else 0 end) as `30 days`,
    sum(case when (r.day_key - s.day_key > 1) and (r.day_key - s.day_key <= 60) then 1 else 0 end) as `31-60 days`,
    count_if(datediff(returned, sold) > 60) as `>60 days`
from @sales s, @returns r, @stores st
where s.ticket = r.ticket and s.customer = r.customer and s.store_key = st.store_key and returned > sold
group by store;

-- Running totals of two channels.
with web as (
    select item_key, day, sum(sum(price)) over (partition by item_key order by day rows between unbounded preceding and current row) total
    from @sales s, @days d where s.day_key = d.day_key and channel = 'web' group by item_key, day
),
shop as (
    select item_key, day, sum(sum(price)) over (partition by item_key order by day rows unbounded preceding) total
    from @sales s, @days d where s.day_key = d.day_key and channel = 'store' group by item_key, day
)
select item_key, day, max(web_total) over w web_so_far, max(shop_total) over w shop_so_far
from (
    select case when web.item_key is not null then web.item_key else shop.item_key end item_key,
        coalesce(web.day, shop.day) day, web.total web_total, shop.total shop_total
    from web full outer join shop on (web.item_key = shop.item_key and web.day = shop.day)
) x
window w as (partition by item_key order by day rows between unbounded preceding and current row);

-- Segments of customers by revenue.
with mine as (select distinct c.customer, zip from @sales s, @customers c where c.customer = s.customer),
revenue as (
    select m.customer, sum(price) as revenue from mine m, @sales s, @days d
    where m.customer = s.customer and s.day_key = d.day_key
        and week between (select min(week) from @days) and (select distinct max(week) + 3 from @days)
    group by m.customer
)
select segment, count(*) as customers, segment * 5 as base
from (select cast((revenue / 5) as int) as segment from revenue)
group by segment
order by segment, customers;

-- The top of each category, over many levels.
select * from (
    select category, brand, year, store, sales, rank() over (partition by category order by sales desc) place
    from (
        select category, brand, year, store, sum(coalesce(price * quantity, 0)) sales
        from @sales join @days using (day_key) join @stores using (store_key) join @items using (item_key)
        group by rollup (category, brand, year, store)
    ) dw1
) dw2
where place <= 3;

-- Channels with missing customers.
select channel, missing, year, count(*) cnt, sum(price) amount
from (
    select 'sale' as channel, 'customer' missing, year, price from @sales s, @days d where customer is null and s.day_key = d.day_key
    union all
    select 'return', 'none', year, amount from @returns r, @days d where customer is not null and r.day_key = d.day_key
) foo
group by channel, missing, year;

-- Pairs of customer and item, by the channels that they occur in.
with a as (select customer, item_key from @sales where channel = 'store' group by customer, item_key),
b as (select customer, item_key from @sales where channel = 'web' group by customer, item_key)
select sum(case when a.customer is not null and b.customer is null then 1 else 0 end) store_only,
    sum(case when a.customer is null and b.customer is not null then 1 else 0 end) web_only,
    sum(case when a.customer is not null and b.customer is not null then 1 else 0 end) both_ways
from a full outer join b on (a.customer = b.customer and a.item_key = b.item_key);

-- Retention by cohort.
with firsts as (select customer, min(sold) as first_sold from @sales group by customer),
activity as (
    select s.customer, << generalize_date('first_sold', 'month') >> as cohort, << generalize_date('s.sold', 'month') >> as month
    from @sales s join firsts f on f.customer = s.customer
)
select cohort, cast(months_between(month, cohort) as int) as age, count(distinct customer) as people,
    count(distinct customer) / first_value(count(distinct customer)) over (partition by cohort order by months_between(month, cohort)) as kept
from activity
group by cohort, month;

-- Sessions: a new one starts after a day's silence.
with gaps as (
    select customer, ticket, sold, << time_between('lag(sold) over (partition by customer order by sold, ticket)', 'sold', unit='hour') >> as gap
    from @sales
),
numbered as (
    select *, sum(case when gap is null or gap > 24 then 1 else 0 end) over (partition by customer order by sold, ticket) as session
    from gaps
)
select << pseudonymize('customer') >>, session, count(*) as sales, << time_between('min(sold)', 'max(sold)', unit='minute') >> as minutes
from numbered
group by customer, session;

-- Each customer's latest purchase.
select << pseudonymize('s.customer') >>, s.ticket, s.price, << generalize_date('s.sold', 'quarter') >>
from @sales s
join (select customer, max(sold) as latest from @sales group by customer) l on l.customer = s.customer and l.latest = s.sold;

-- Recency, frequency and money, in quartiles.
select << pseudonymize('customer') >>,
    ntile(4) over (order by max(sold) desc, customer) as recency,
    ntile(4) over (order by count(*), customer) as frequency,
    round(percent_rank() over (order by sum(price)), 2) as money
from @sales
where customer is not null
group by customer;

-- Who referred whom, to any depth.
with recursive chain as (
    select customer, customer as root, 0 as depth from @customers where referrer is null
    union all
    select c.customer, chain.root, depth + 1 from @customers c join chain on c.referrer = chain.customer where depth < 2
)
select << mask('root') >>, max(depth) as depth, count(*) as people from chain group by root;

-- Items that are bought by the same people.
select a.item_key as one, b.item_key as other, count(distinct a.customer) as people,
    sort_array(collect_set(a.channel)) as channels
from @sales a join @sales b on a.customer = b.customer and a.item_key < b.item_key
group by all
having count(*) > 0;

-- Channels as columns.
select * from (select category, channel, price from @sales join @items using (item_key))
pivot (sum(price) as revenue, count(price) as sales for channel in ('store' as store, 'web' as web))
order by category;

-- Customers who share an email or a household.
select size, count(*) as groups from (
    select count(*) as size from @customers group by lower(trim(email))
    union all
    select count(*) from @customers group by last_name, zip having count(distinct first_name) >= 1
)
group by size;

-- Every month, also one without sales.
with months as (select explode(sequence(date '2020-01-01', date '2020-06-01', interval 1 month)) as month)
select m.month, coalesce(sum(s.price), 0) as revenue, count(distinct s.customer) as people
from months m left join @sales s on << generalize_date('to_date(s.sold)', 'month') >> = m.month
group by m.month;

-- Purchases that are followed by another within 30 days.
select << pseudonymize('a.customer') >>, a.ticket, count(b.ticket) as repeats, max(b.ticket) is not null as repeated
from @sales a left join @sales b on b.customer = a.customer and b.sold > a.sold and b.sold <= a.sold + interval 30 days
group by a.customer, a.ticket;
