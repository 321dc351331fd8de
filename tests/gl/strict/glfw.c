/* The window's context, which GLFW makes through GLX as it does outside the tests. */
#include "layer.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

GLFWwindow *glfwCreateWindow(int width, int height, const char *title, GLFWmonitor *monitor,
                             GLFWwindow *share) {
    REAL(glfwWindowHint)(GLFW_OPENGL_DEBUG_CONTEXT, GLFW_TRUE);
    GLFWwindow *window = REAL(glfwCreateWindow)(width, height, title, monitor, share);
    if (window)
        watch_context(window, NULL);
    return window;
}

void glfwMakeContextCurrent(GLFWwindow *window) {
    REAL(glfwMakeContextCurrent)(window);
    enter_context(window);
}

void glfwDestroyWindow(GLFWwindow *window) {
    forget_context(window);
    REAL(glfwDestroyWindow)(window);
}

/* With libglvnd, a GL function is the same whichever of EGL and GLX found it. */
GLFWglproc glfwGetProcAddress(const char *procname) {
    return eglGetProcAddress(procname);
}
