//! Tells which paths of a tree may have changed, so that a reset need not look at the rest, and
//! which were opened, so that a cached verdict need not depend on the rest.

pub use system::Watch;

#[cfg(target_os = "linux")]
mod system {
    use std::collections::{BTreeSet, HashMap};
    use std::path::{Path, PathBuf};

    use nix::sys::inotify::{AddWatchFlags as Flags, InitFlags, Inotify, WatchDescriptor};

    pub struct Watch {
        /// None once the kernel has refused a watch.
        kernel: Option<Inotify>,
        folders: HashMap<WatchDescriptor, PathBuf>,
        /// As of the last call of `changes`.
        pub opened: BTreeSet<PathBuf>,
    }

    impl Watch {
        pub fn new() -> Self {
            Self {
                kernel: Inotify::init(InitFlags::IN_NONBLOCK | InitFlags::IN_CLOEXEC).ok(),
                folders: HashMap::new(),
                opened: BTreeSet::new(),
            }
        }

        pub fn add(&mut self, folder: &Path, with_opening: bool) {
            let mut events = Flags::IN_MODIFY
                | Flags::IN_CLOSE_WRITE
                | Flags::IN_ATTRIB
                | Flags::IN_CREATE
                | Flags::IN_DELETE
                | Flags::IN_MOVE;
            events.set(Flags::IN_OPEN, with_opening);
            match self.kernel.as_ref().and_then(|kernel| kernel.add_watch(folder, events).ok()) {
                Some(watch) => drop(self.folders.insert(watch, folder.to_owned())),
                None => self.kernel = None,
            }
        }

        /// The paths written to since the last call, or None where that is not known.
        pub fn changes(&mut self) -> Option<BTreeSet<PathBuf>> {
            let mut changes = Some(BTreeSet::new());
            while let Ok(events) = self.kernel.as_ref()?.read_events() {
                for event in events {
                    if event.mask.contains(Flags::IN_Q_OVERFLOW) {
                        changes = None;
                    } else if event.mask.contains(Flags::IN_IGNORED) {
                        self.folders.remove(&event.wd);
                    } else if let (Some(changes), Some(folder)) =
                        (&mut changes, self.folders.get(&event.wd))
                    {
                        let is_opening = event.mask.contains(Flags::IN_OPEN);
                        let paths = if is_opening { &mut self.opened } else { changes };
                        paths.insert(
                            event.name.map_or_else(|| folder.clone(), |it| folder.join(it)),
                        );
                    }
                }
            }
            changes
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    use std::collections::BTreeSet;
    use std::path::{Path, PathBuf};

    pub struct Watch {
        pub opened: BTreeSet<PathBuf>,
    }

    impl Watch {
        pub fn new() -> Self {
            Self { opened: BTreeSet::new() }
        }

        pub fn add(&mut self, _: &Path, _: bool) {}

        pub fn changes(&mut self) -> Option<BTreeSet<PathBuf>> {
            None
        }
    }
}
