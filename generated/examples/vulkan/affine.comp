// Each .spv file here is made by `glslang -V -g0 NAME -o NAME.spv`.
#version 450

layout(local_size_x = 64) in;
layout(binding = 0) buffer Numbers { uint numbers[]; };
layout(push_constant) uniform Terms { uint factor, addend; };

void main() {
    uint index = gl_GlobalInvocationID.x;
    numbers[index] = factor * numbers[index] + addend;
}
