//! A child in a job object of its own, which Windows ends when Peaberry's handle to it closes.

use std::any::Any;
use std::io;
use std::path::PathBuf;
use std::process::{Command, ExitStatus};

use anyhow::{Result, anyhow};
use process_wrap::std::{
    ChildWrapper, CommandWrap, CreationFlags, JobObject, JobObjectChild, JobObjectHandle,
    KillOnDrop,
};
use windows_sys::Win32::Foundation::STATUS_CONTROL_C_EXIT;
use windows_sys::Win32::System::Threading::CREATE_NEW_PROCESS_GROUP;

/// Windows has no signals. This is its status for a process that was stopped from outside.
const STOPPED: i32 = STATUS_CONTROL_C_EXIT;

pub struct Child(Box<JobObjectChild>);

impl Child {
    /// Nothing here confines writes. The child starts suspended, so it cannot escape the job.
    pub fn spawn(command: Command, _writable: Option<&[PathBuf]>) -> Result<Self> {
        // A JVM that heard Ctrl-C would exit, and seem to have been ended by its mutant.
        let deaf = CreationFlags(CREATE_NEW_PROCESS_GROUP);
        let child: Box<dyn Any> =
            CommandWrap::from(command).wrap(deaf).wrap(KillOnDrop).wrap(JobObject).spawn()?;
        child.downcast().map(Self).map_err(|_| anyhow!("it is in no job"))
    }

    pub fn id(&self) -> u32 {
        self.0.id()
    }

    pub fn killer(&self) -> Killer {
        Killer(self.0.job_handle().clone())
    }

    /// The job itself has no status until the last descendant has ended.
    pub fn status(&mut self) -> io::Result<Option<ExitStatus>> {
        self.0.inner_mut().try_wait()
    }

    pub fn is_alive(&mut self) -> bool {
        matches!(self.status(), Ok(None))
    }

    /// Waits for the whole job, whose open files could not be removed before.
    pub fn reap(&mut self) {
        let _ = self.0.wait();
    }
}

pub struct Killer(JobObjectHandle);

impl Killer {
    pub fn kill(&self) {
        let _ = self.0.terminate(STOPPED as u32);
    }
}

pub fn is_stop(status: ExitStatus) -> bool {
    status.code() == Some(STOPPED)
}
