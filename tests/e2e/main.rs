//! Peaberry as users run it, with real javac, JUnit and Maven.

mod bad_input;
mod builds;
mod cache;
mod cases;
mod choosing;
mod distribution;
mod explain;
mod exports;
mod faults;
mod fixture;
mod generated;
mod init;
mod inject;
mod laws;
mod maven;
mod page;
mod shards;
mod since;
mod solver;
mod suggest;
mod support;
mod traces;
mod verdicts;
