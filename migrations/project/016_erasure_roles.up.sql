-- An account is that id as an account and a buyer, but not as a user. A buyer is the id only in rows that name
-- no user, such as business rows, so that it never takes the events of somebody who shares the account later.
ALTER TABLE erased MODIFY COLUMN kind Enum8('person' = 1, 'device' = 2, 'order' = 3, 'account' = 4, 'buyer' = 5)
