#version 430
layout(local_size_x = 64) in;
layout(binding = 0) buffer Values { uint values[]; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    values[i] = i * i;
}
