package main

import "footfall/etl"

func init() { backgroundJobs = append(backgroundJobs, etl.Watch) }
