module eccd

go 1.25
