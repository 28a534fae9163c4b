"""Crashes, full disks, races, generated requests and planted secrets."""
