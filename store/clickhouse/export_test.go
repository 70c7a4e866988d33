package clickhouse

var RoomFactor = &roomFactor
