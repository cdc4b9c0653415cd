select name, city from customers where id = 17;
select id, amount from orders where customer = 17 order by id desc limit 5;
begin;
insert into orders (customer, amount) values (17, 25) returning id;
update customers set city = 'city 3' where id = 17;
commit;
select name, count(*), sum(amount) from customers join orders on customer = customers.id
	where customers.id = 17 group by name;
delete from orders where customer = 17 and amount = 25;
