//! Closures as nodes of a graph.

use super::{
    CLOSURES, Context, Graph, GraphNode, HostNodeCallback, Result, host_node_callback, sys,
};
use super::{UserObjectFlags, UserObjectRetainFlags};

impl Graph {
    /// Adds a node that runs `closure`. That lives until the graph, its copies and their
    /// executables are gone.
    ///
    /// # Safety
    /// Each of `dependencies` is a node that is still in this graph.
    ///
    /// # Panics
    /// If the graph was taken over with an owner that has no context.
    #[doc(alias = "cuGraphAddHostNode")]
    pub unsafe fn add_closure_node<F: HostNodeCallback>(
        &mut self,
        dependencies: &[GraphNode],
        closure: F,
    ) -> Result<GraphNode> {
        let context = Context(self.0.context().expect("the graph has a context").clone());
        let closure = CLOSURES.repeating(closure);
        let params = sys::CUDA_HOST_NODE_PARAMS {
            r#fn: Some(host_node_callback::<F>),
            userData: closure.token(),
        };
        let keeper =
            context.create_user_object(1, UserObjectFlags::NO_DESTRUCTOR_SYNC, || drop(closure))?;
        // SAFETY: the caller's promise; the one reference goes to the graph, or is given up.
        unsafe {
            if let Err(error) = self.retain_user_object(keeper, 1, UserObjectRetainFlags::MOVE) {
                keeper.release(1)?;
                return Err(error);
            }
            self.add_host_node(dependencies, &params)
        }
    }
}
