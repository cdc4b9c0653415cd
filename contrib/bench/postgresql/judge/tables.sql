create table customers (id integer primary key, name text not null, city text not null);
create table orders (id serial primary key, customer integer not null, amount integer not null,
	placed timestamp not null default now());
create index on orders (customer);
insert into customers select n, 'customer ' || n, 'city ' || n % 20 from generate_series(1, 500) n;
insert into orders (customer, amount) select n % 500 + 1, n % 97 from generate_series(1, 3000) n;
vacuum analyze;
