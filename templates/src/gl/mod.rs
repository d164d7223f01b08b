//! The list of OpenGL's templates.

use crate::{ApiTemplates, support, template};

pub const TEMPLATES: ApiTemplates = ApiTemplates {
    introduction: include_str!("introduction.md"),
    sys: &[],
    runtime: &[
        template!(".", context:
            glGetString glGetStringi glGetIntegerv GL_VERSION GL_EXTENSIONS GL_NUM_EXTENSIONS),
        template!(".", data),
        template!(".", debug),
    ],
    extras: &[
        template!(".", allocation: glBufferData BufferTargetARB BufferUsageARB),
        template!(".", logs:
            glGetShaderiv glGetProgramiv glGetShaderInfoLog glGetProgramInfoLog GL_INFO_LOG_LENGTH
            GL_COMPILE_STATUS GL_LINK_STATUS),
        template!(".", named_allocation:
            glNamedBufferData glNamedBufferStorage glBufferStorage BufferStorageMask
            BufferStorageTarget BufferUsageARB),
    ],
    support: &[support::CLOSURES, support::CONVERT, support::ELEMENT],
};
