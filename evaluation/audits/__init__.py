"""Audits: an expert codes a random part of a gold set blind, to show what its coders all miss."""
