module testloop/probe

go 1.22
