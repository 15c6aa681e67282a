//! Peaberry as users run it, with real javac, JUnit and Maven.

mod bad_input;
mod builds;
mod cases;
mod choosing;
mod explain;
mod faults;
mod fixture;
mod generated;
mod laws;
mod maven;
mod page;
mod solver;
mod suggest;
mod support;
mod verdicts;
