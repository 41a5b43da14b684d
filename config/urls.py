from django.urls import include, path

urlpatterns = [path("", include("social.admin.urls")), path("", include("mcp_bridge.oauth"))]
