package property

var CatchUp = catchUp
